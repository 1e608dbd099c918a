import * as v from 'valibot';
import { advice, option } from '../base/advice.ts';
import { invalidJob, RowmatchError } from '../base/errors.ts';
import { didYouMean, quote, showInvisible } from '../base/wording.ts';

const MAX_FALLBACK_LEVELS = 8;

type Issue = v.BaseIssue<unknown>;
export type AnySchema = v.GenericSchema & {
  entries?: Record<string, AnySchema>;
  options?: AnySchema[];
  wrapped?: AnySchema;
  item?: AnySchema;
  value?: AnySchema;
  getter?(input: unknown): AnySchema;
};

/** The schemas of what may stand at a path, which may leave out the positions in lists. */
export function schemasAt(schema: AnySchema | undefined, path: unknown[]): AnySchema[] {
  if (!schema) return [];
  if (schema.type === 'union') return schema.options?.flatMap((option) => schemasAt(option, path)) ?? [];
  if (schema.wrapped || schema.getter) return schemasAt(schema.wrapped ?? schema.getter?.(undefined), path);
  if (path.length === 0) return [schema];
  if (schema.item) return schemasAt(schema.item, typeof path[0] === 'number' ? path.slice(1) : path);
  return schemasAt(schema.value ?? schema.entries?.[path[0] as string], path.slice(1));
}

/** A misspelt option also shows as a missing one; the misspelling says more. */
function mostTelling(issues: Issue[]): Issue | undefined {
  return issues.find(({ expected }) => expected === 'never') ?? issues[0];
}

/** A union reports every branch. The telling one is the branch that got past the kind of the value. */
function deepest(issue: Issue, above: unknown[]): { issue: Issue; path: unknown[] } {
  const path = [...above, ...(issue.path ?? []).map((item) => item.key)];
  const inner = mostTelling(issue.issues?.filter((branch) => branch.path || branch.kind === 'validation') ?? []);
  return inner ? deepest(inner, path) : { issue, path };
}

function pathText(path: unknown[]): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`));
  return showInvisible(steps.join('').replace(/^\./, ''));
}

function describe(schema: AnySchema, outer: Issue, root: string[]): string {
  const { issue, path } = deepest(outer, []);
  const where = pathText([...root, ...path]) || 'The job';
  if (issue.expected === 'never') {
    const names = schemasAt(schema, path.slice(0, -1)).flatMap((object) => Object.keys(object.entries ?? {}));
    const help = didYouMean(String(path.at(-1)), names) || ` Options here: ${names.join(', ')}.`;
    return `${where} is not an option.${help}`;
  }
  if (issue.input === undefined) return `${where} is missing.`;
  if (issue.kind === 'validation' || issue.type === 'custom') return `${where} ${issue.message}.`;
  const expected = (issue.expected ?? '').replace(/[()]|unknown \| | \| unknown/g, '').replaceAll(' | ', ' or ');
  const received = typeof issue.input === 'string' ? quote(issue.input) : issue.received;
  return `${where} must be ${expected}, not ${received}.`;
}

/** Checked first, since the schema would follow a long or circular chain until the stack ran out. */
function checkFallbackDepth(value: unknown): void {
  type Nested = { lookups?: Nested; fallback?: Nested } | undefined;
  for (const lookup of [(value as Nested)?.lookups ?? (value as Nested)].flat()) {
    let depth = 0;
    for (let level = lookup?.fallback; level; level = level.fallback) {
      if (++depth <= MAX_FALLBACK_LEVELS) continue;
      throw new RowmatchError(
        'limit_exceeded',
        advice`A lookup may have at most ${MAX_FALLBACK_LEVELS} levels of ${option('fallback')}.`,
      );
    }
  }
}

/** `root` names the value in messages. */
export function validate<S extends v.GenericSchema>(schema: S, value: unknown, ...root: string[]): v.InferOutput<S> {
  checkFallbackDepth(value);
  const result = v.safeParse(schema, value, { abortPipeEarly: true });
  if (result.success) return result.output;
  throw invalidJob(describe(schema, mostTelling(result.issues) as Issue, root));
}
