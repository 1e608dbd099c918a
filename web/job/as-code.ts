import type { Job } from 'rowmatch';

export const asJson = (job: Job): string => `${JSON.stringify(job, null, 2)}\n`;

/** A module for Node. JSON is JavaScript, so the user's text needs no other escaping. */
export function asCode(job: Job): string {
  return `import { runJob } from 'rowmatch/node';

const report = await runJob(${asJson(job).trimEnd()});
console.error(report.outputs);
`;
}
