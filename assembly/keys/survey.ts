// Finds out how a column of text is written. It starts with some readings, such as "numbers with a decimal point" and
// "numbers with a decimal comma", and each value rules out those that cannot read it.
//
// Two readings that are both left may read a value differently, as those two do with `1.200`. That is a doubt. It
// stands until a later value, such as `12,50`, rules one of them out. The host is told of the few values that matter,
// so that it can quote them, and it draws the conclusion (src/keys/survey.ts).
import { skipDigits } from '../ascii';
import { Column, cellOf } from '../batch/column';
import { rowAt } from '../batch/row';
import {
  SURVEY_DOUBT,
  SURVEY_NARROWED,
  SURVEY_NO_OFFSET,
  SURVEY_OFFSET,
  SURVEY_TIME,
  SURVEY_UNREAD_DIGITS,
  TYPE_TIMESTAMP,
} from '../constants';
import { callHost } from '../host';
import { Buffer } from '../memory/buffer';
import { textOf } from '../memory/cell';
import { Bytes, endOf, lengthOf, Span, startOf } from '../memory/span';
import { hadOffset, hadTime } from './date';
import { signOfInfinity } from './literal';
import { appendCanonical, hasDigit, Normalizer } from './normalizer';
import { trimWhiteSpace } from './trim';

/** Digits alone need no parsing up to this length, which every reading of numbers takes. */
const MOST_QUICK_DIGITS: u32 = 40;

const first = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const other = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** A set of readings has a bit for each, by its place in `readings`. */
@unmanaged
export class Survey {
  /** An array of normalizers. */
  readings: usize;
  /** The readings that no value has ruled out. */
  left: u32;
  /** The readings that take digits alone for that number. */
  numeric: u32;
  /** The two sets of readings that disagreed on the last value in doubt. */
  oneSide: u32;
  otherSide: u32;
  /** The SURVEY_ facts about dates that the host already knows. */
  told: u32;
  /** Once no reading is left, the host hears of this many more values that hold a digit. */
  unreadToTell: u32;
  /** Of the longest value that is digits alone. */
  mostDigits: u32;
  /** In an input, a value that no reading takes is a bad row, and says nothing about the others. */
  passesUnread: bool;
  passesInfinity: bool;
  /**
   * The normalizer of an input's key. If set, it is overwritten with the first reading that is left, as that changes.
   */
  follower: Normalizer | null;
  /** The host's callback. It gets the line, the value and a SURVEY_ constant. */
  tell: i32;
}

export function readingAt(survey: Survey, index: u32): Normalizer {
  return load<Normalizer>(survey.readings + index * 4);
}

function tell(survey: Survey, event: u32, text: Span, line: u32): void {
  callHost(survey.tell, line, startOf(text), lengthOf(text), event);
}

function tellOnce(survey: Survey, event: u32, text: Span, line: u32): void {
  if (survey.told & event) return;
  survey.told |= event;
  tell(survey, event, text, line);
}

function tellOfDate(survey: Survey, text: Span, line: u32): void {
  if (hadTime()) tellOnce(survey, SURVEY_TIME, text, line);
  tellOnce(survey, hadOffset() ? SURVEY_OFFSET : SURVEY_NO_OFFSET, text, line);
}

/** Makes the follower read as the first reading that is left. */
export function updateFollower(survey: Survey): void {
  if (!survey.follower || !survey.left) return;
  const reading = readingAt(survey, ctz(survey.left));
  memory.copy(changetype<usize>(survey.follower), changetype<usize>(reading), offsetof<Normalizer>());
}

function readByAll(survey: Survey, cell: Span, text: Span, line: u32): void {
  let readers: u32 = 0;
  let differing: u32 = 0;
  for (let rest = survey.left; rest; rest &= rest - 1) {
    const reading = readingAt(survey, ctz(rest));
    const canonical = readers ? other : first;
    canonical.clear();
    if (!appendCanonical(reading, canonical, cell) || !canonical.length) continue;
    if (reading.type === TYPE_TIMESTAMP) tellOfDate(survey, text, line);
    if (readers && !Bytes.equal(first.contents, other.contents)) differing |= rest & -rest;
    readers |= rest & -rest;
  }
  if (!readers && survey.passesUnread) return;
  if (readers !== survey.left) {
    survey.left = readers;
    updateFollower(survey);
    tell(survey, SURVEY_NARROWED, text, line);
  }
  const isInDoubt = (readers & survey.oneSide) !== 0 && (readers & survey.otherSide) !== 0;
  if (!differing || isInDoubt) return;
  survey.oneSide = readers & ~differing;
  survey.otherSide = differing;
  tell(survey, SURVEY_DOUBT, text, line);
}

export function surveyCell(survey: Survey, cell: Span, line: u32): void {
  const text = trimWhiteSpace(textOf(cell));
  const length = lengthOf(text);
  if (!length) return;
  if (length <= MOST_QUICK_DIGITS && skipDigits(startOf(text), endOf(text)) === endOf(text)) {
    survey.mostDigits = max(survey.mostDigits, length);
    if (survey.left && !(survey.left & ~survey.numeric)) return;
  }
  if (survey.passesInfinity && signOfInfinity(text)) return;
  if (survey.left) readByAll(survey, cell, text, line);
  if (survey.left || !survey.unreadToTell || !hasDigit(text)) return;
  survey.unreadToTell--;
  tell(survey, SURVEY_UNREAD_DIGITS, text, line);
}

/** Whether a further value could still change anything. */
function isOpen(survey: Survey): bool {
  return survey.left ? !survey.passesUnread || popcnt(survey.left) > 1 : survey.unreadToTell > 0;
}

/** Looks at one column of the batch, but for the rows that were sent elsewhere. */
export function surveyBatch(survey: Survey, column: Column, rowCount: u32): void {
  for (let i: u32 = 0; i < rowCount && isOpen(survey); i++) {
    const row = rowAt(i);
    if (!row.redirect) surveyCell(survey, cellOf(column, row), row.line);
  }
}
