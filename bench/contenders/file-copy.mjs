import { copyFile } from 'node:fs/promises';

export const run = ({ input, output }) => copyFile(input, output);
