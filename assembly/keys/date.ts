// Reads a date by a compiled format, then any usual time of day after it, and writes it as ISO 8601.
// An instant (a time with an offset) is moved to UTC and ends in Z, so it never equals a local time.
import {
  byteAt,
  CASE_BIT,
  COLON,
  COMMA,
  isDigit,
  LOWER_A,
  MINUS,
  PLUS,
  POINT,
  SPACE,
  skipDigits,
  startsWithWord,
  UPPER_T,
  UPPER_Z,
  ZERO,
} from '../ascii';
import {
  DATE_DAY,
  DATE_HOUR,
  DATE_MINUTE,
  DATE_MONTH,
  DATE_MONTH_NAME,
  DATE_OPTIONAL_DASH,
  DATE_SECOND,
  DATE_YEAR,
  OFFSETS_IGNORED,
  OFFSETS_REFUSED,
  OFFSETS_REQUIRED,
} from '../constants';
import { Bytes, endOf, lengthOf, NO_BYTES, Span, spanBetween, startOf } from '../memory/span';

const ABSENT = -1;
const MINUTES_A_DAY = 24 * 60;
/** Two-digit years run from 1950 to 2049. */
const CENTURY_PIVOT = 50;
const MONTH_NAME_WIDTH = 10;
/** Each name is padded to that width. The line break is part of the padding. */
const MONTH_NAMES = `january   february  march     april     may       june     
july      august    september october   november  december  `;

/** The numbers of the date in hand, indexed by DATE_YEAR and the like. */
const PARTS = memory.data((DATE_SECOND + 1) * 4, 4);
let at: usize = 0;
let end: usize = 0;
let fraction: Span = NO_BYTES;
let isInstant = false;
let offsetMinutes = 0;

function part(which: i32): i32 {
  return load<i32>(PARTS + which * 4);
}

function setPart(which: i32, value: i32): void {
  store<i32>(PARTS + which * 4, value);
}

function accept(byte: u32): bool {
  if (at >= end || byteAt(at) !== byte) return false;
  at++;
  return true;
}

function acceptWord(word: string): bool {
  if (!startsWithWord(at, end, word)) return false;
  at += word.length;
  return true;
}

function skipSpaces(): void {
  while (accept(SPACE));
}

function hasDigit(): bool {
  return at < end && isDigit(byteAt(at));
}

function readDigits(least: u32, most: u32): i32 {
  let value = 0;
  let count: u32 = 0;
  for (; count < most && hasDigit(); count++) value = value * 10 + <i32>(byteAt(at++) - ZERO);
  return count < least ? ABSENT : value;
}

function readPart(which: i32, least: u32, most: u32): bool {
  const value = readDigits(least, most);
  const isShortYear = which === DATE_YEAR && most === 2;
  setPart(which, isShortYear ? value + (value < CENTURY_PIVOT ? 2000 : 1900) : value);
  return value !== ABSENT;
}

/** A name or its start, so that another language's word with the same three letters is not taken for it. */
function readMonthName(): bool {
  const start = at;
  while (at < end && (byteAt(at) | CASE_BIT) - LOWER_A < 26) at++;
  const length = <i32>(at - start);
  for (let month = 0; month < 12 && length >= 3; month++) {
    const name = month * MONTH_NAME_WIDTH;
    let same = 0;
    while (same < length && (byteAt(start + same) | CASE_BIT) === <u32>MONTH_NAMES.charCodeAt(name + same)) same++;
    setPart(DATE_MONTH, month + 1);
    if (same === length) return true;
  }
  return false;
}

function readFormat(format: Span): bool {
  for (let step = startOf(format); step < endOf(format); step++) {
    const token = <i32>byteAt(step);
    if (token <= DATE_SECOND) {
      if (!readPart(token, byteAt(step + 1), byteAt(step + 2))) return false;
      step += 2;
    } else if (token === DATE_OPTIONAL_DASH) accept(MINUS);
    else if (!(token === DATE_MONTH_NAME ? readMonthName() : accept(token))) return false;
  }
  return true;
}

function readClock(): bool {
  if (!readPart(DATE_HOUR, 1, 2)) return false;
  for (let which = DATE_MINUTE; which <= DATE_SECOND && (accept(COLON) || hasDigit()); which++) {
    if (!readPart(which, 2, 2)) return false;
  }
  return true;
}

function readTimeOfDay(): bool {
  accept(COMMA);
  if (!accept(UPPER_T) && !accept(SPACE)) return false;
  skipSpaces();
  return readClock();
}

function readFraction(): bool {
  if (part(DATE_SECOND) === ABSENT || !(accept(POINT) || accept(COMMA))) return true;
  const start = at;
  at = skipDigits(at, end);
  let last = at;
  while (last > start && byteAt(last - 1) === ZERO) last--;
  fraction = spanBetween(start, last);
  return at > start;
}

function readHalfOfDay(): bool {
  const isAfternoon = acceptWord('pm');
  if (!isAfternoon && !acceptWord('am')) return true;
  const hour = part(DATE_HOUR);
  setPart(DATE_HOUR, (hour % 12) + (isAfternoon ? 12 : 0));
  return hour <= 12;
}

function readOffset(): bool {
  isInstant = at < end;
  if (!isInstant || acceptWord('z') || acceptWord('utc') || acceptWord('gmt')) return true;
  const sign = accept(MINUS) ? -1 : <i32>accept(PLUS);
  const hours = readDigits(2, 2);
  const minutes = accept(COLON) || hasDigit() ? readDigits(2, 2) : 0;
  offsetMinutes = sign * (hours * 60 + minutes);
  return sign !== 0 && <u32>hours < 24 && <u32>minutes < 60;
}

function readRestOfTime(): bool {
  if (!readFraction()) return false;
  skipSpaces();
  if (!readHalfOfDay()) return false;
  skipSpaces();
  return true;
}

function read(format: Span): bool {
  if (!readFormat(format)) return false;
  if (at < end && part(DATE_HOUR) === ABSENT && !readTimeOfDay()) return false;
  return readRestOfTime() && readOffset() && at === end;
}

function daysInMonth(): i32 {
  const year = part(DATE_YEAR);
  const month = part(DATE_MONTH);
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

function isOnCalendar(): bool {
  const isDay = <u32>(part(DATE_MONTH) - 1) < 12 && <u32>(part(DATE_DAY) - 1) < <u32>daysInMonth();
  return isDay && part(DATE_HOUR) < 24 && part(DATE_MINUTE) < 60 && part(DATE_SECOND) <= 60;
}

function stepDay(step: i32): void {
  const day = part(DATE_DAY) + step;
  setPart(DATE_DAY, day);
  if (day >= 1 && day <= daysInMonth()) return;
  const months = part(DATE_YEAR) * 12 + part(DATE_MONTH) - 1 + step;
  setPart(DATE_YEAR, months / 12);
  setPart(DATE_MONTH, (months % 12) + 1);
  setPart(DATE_DAY, step > 0 ? 1 : daysInMonth());
}

function moveToUtc(): void {
  const minutes = part(DATE_HOUR) * 60 + max(0, part(DATE_MINUTE)) - offsetMinutes;
  const days = minutes < 0 ? -1 : minutes / MINUTES_A_DAY;
  stepDay(days);
  setPart(DATE_HOUR, (minutes - days * MINUTES_A_DAY) / 60);
  setPart(DATE_MINUTE, (minutes - days * MINUTES_A_DAY) % 60);
}

function writePair(target: usize, value: u32): usize {
  store<u8>(target, ZERO + value / 10);
  store<u8>(target + 1, ZERO + (value % 10));
  return target + 2;
}

function writePart(target: usize, before: u32, which: i32): usize {
  store<u8>(target, before);
  return writePair(target + 1, max(0, part(which)));
}

function begin(text: Span): void {
  at = startOf(text);
  end = endOf(text);
  fraction = NO_BYTES;
  offsetMinutes = 0;
  // A format with no day stands for the first of the month.
  setPart(DATE_DAY, 1);
  for (let which = DATE_HOUR; which <= DATE_SECOND; which++) setPart(which, ABSENT);
}

function writeClock(target: usize): usize {
  const hourEnd = writePair(target, max(0, part(DATE_HOUR)));
  const written = writePart(writePart(hourEnd, COLON, DATE_MINUTE), COLON, DATE_SECOND);
  if (!lengthOf(fraction)) return written;
  store<u8>(written, POINT);
  return Bytes.copy(written + 1, startOf(fraction), lengthOf(fraction));
}

/** Of the last date that was read. */
export function hadTime(): bool {
  return part(DATE_HOUR) !== ABSENT;
}

/** Of the last date that was read. */
export function hadOffset(): bool {
  return isInstant;
}

/** Gives the end of what it wrote, or 0 if the text is no such date. `offsets` matters only if it keeps the time. */
export function writeDate(text: Span, format: Span, keepsTime: bool, offsets: i32, target: usize): usize {
  begin(text);
  if (!read(format) || !isOnCalendar()) return 0;
  if (offsets === OFFSETS_IGNORED) isInstant = false;
  if (keepsTime && offsets === (isInstant ? OFFSETS_REFUSED : OFFSETS_REQUIRED)) return 0;
  if (keepsTime && isInstant) moveToUtc();

  const year = <u32>part(DATE_YEAR);
  let written = writePair(writePair(target, year / 100), year % 100);
  written = writePart(writePart(written, MINUS, DATE_MONTH), MINUS, DATE_DAY);
  if (!keepsTime) return written;
  store<u8>(written, UPPER_T);
  written = writeClock(written + 1);
  if (isInstant) store<u8>(written++, UPPER_Z);
  return written;
}

/** A time of day with no date, such as `9:05` or `9 PM`. `24:00` is the end of the day, where a last shift ends. */
export function writeTime(text: Span, target: usize): usize {
  begin(text);
  // Digits alone, such as 9 or 1230, are a number.
  const hourEnd = skipDigits(at, end);
  if (hourEnd === end || hourEnd - at > 2) return 0;
  if (!readClock() || !readRestOfTime() || at < end) return 0;
  const isEndOfDay = part(DATE_HOUR) === 24 && max(part(DATE_MINUTE), part(DATE_SECOND)) <= 0 && !lengthOf(fraction);
  const isOnClock = part(DATE_HOUR) < 24 && part(DATE_MINUTE) < 60 && part(DATE_SECOND) <= 60;
  return isOnClock || isEndOfDay ? writeClock(target) : 0;
}
