import { readFileSync } from 'node:fs';
import { runJob } from 'rowmatch/node';

process.chdir('examples');
await runJob({ ...JSON.parse(readFileSync('job.json', 'utf8')), output: { match: '-' } });
