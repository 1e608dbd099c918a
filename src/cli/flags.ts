// Gives Commander the flags of the table of options, and words advice with them.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Advice, type Cure, reword } from '../base/advice.ts';
import type { Warning } from '../base/report.ts';
import {
  choicesOf,
  type FlagGroup,
  isForColumn,
  type JobOption,
  OPTIONS,
  type OptionName,
  optionNamed,
  type Side,
  syntaxOf,
  takesNumber,
} from '../options/option.ts';
import { isNumber, splitAt } from '../options/syntax.ts';

export const list = (value: string, earlier: string[] = []): string[] => [...earlier, ...splitAt(value, ',')];

export function number(value: string): number {
  if (!isNumber(value)) throw new InvalidArgumentError('It must be a number.');
  return Number(value);
}

function flagOf(option: JobOption, help = option.help): Option {
  const { flag = '', repeats, default: usual } = option;
  const shownDefault = usual === undefined || typeof usual === 'boolean' ? '' : ` (default: ${usual})`;
  const made = new Option(
    flag.replace(repeats ?? '', ''),
    help + (repeats === '...' ? '; repeatable' : '') + shownDefault,
  );
  // Commander would read --no-match-output as the negation of --match-output.
  if (made.required) made.negate = false;
  if (repeats) return made.argParser((value, earlier: string[] = []) => [...earlier, value]);
  // Commander only checks a number, so that every value reaches the job as text.
  if (takesNumber(option)) return made.argParser((value) => String(number(value)));
  const choices = choicesOf(option);
  return choices ? made.choices(choices) : made;
}

/** One flag of the table, for a command that has other words for it. */
export const flagNamed = (name: OptionName, help: string): Option => flagOf(optionNamed(name) as JobOption, help);

export function addFlags(command: Command, groups: FlagGroup[], except?: OptionName): Command {
  for (const group of groups) {
    command.optionsGroup(`${group}:`);
    for (const option of OPTIONS) {
      if (option.group !== group || !option.flag || option.path === except) continue;
      command.addOption(flagOf(option));
      if (option.helpOfNo) command.option(`--no-${option.long.slice(2)}`, option.helpOfNo);
    }
  }
  return command;
}

/** So that the advice can be pasted into a POSIX shell. */
function forShell(word: string): string {
  return /^[\p{L}\p{N}_.,:/=+-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Naming an output's file is what sends rows to it. */
const OUTPUT_CHOICES: unknown[] = ['no-match-output', 'error-output'];

/** The flag, and its argument if the cure has one. */
function wordsOf({ option: name, current, value = current }: Cure, side?: Side, column = 'NAME'): string[] {
  if (OUTPUT_CHOICES.includes(value)) return [`--${value}`, 'FILE'];
  // Advice about parameters names their flag itself.
  const option = name === 'params' ? undefined : optionNamed(name, side);
  // What is no option of a job may be a flag of the command itself, such as --paged.
  if (!option) return value === undefined || value === true ? [`--${name}`] : [`--${name}`, String(value)];
  if (value === undefined || value === true) return [option.long];
  // One value may have a flag of its own, as the aggregate "count" has.
  const ofValue = optionNamed(`${option.path}: ${JSON.stringify(value)}`);
  if (ofValue?.flag?.includes('<name>')) return [ofValue.long, 'NAME'];
  const prefix = isForColumn(option) ? `${column}=` : '';
  return [value].flat().flatMap((each) => [option.long, prefix + syntaxOf(option).print(each)]);
}

/** An error, a warning or a hint. */
export type Notice = Pick<Warning, 'message' | 'cures' | 'source' | 'lookup'> & { column?: string };

/** `accepted` lists the flags of the command, since advice must not name one that it would refuse. */
export function withFlagNames(notice: Notice, accepted: string[]): Advice {
  // A lookup's other files, such as its decisions, have no flags for how they are read.
  const source = notice.source ?? (notice.lookup ? undefined : 'input');
  const side = accepted.includes('--input-format') ? source : 'reference';
  return reword(notice, ({ cures }) => {
    const flags = cures.map((cure) => wordsOf(cure, side, notice.column));
    return flags.every(([flag]) => accepted.includes(flag)) ? flags.flat().map(forShell).join(' ') : undefined;
  });
}
