import fs from 'node:fs';

export default function afterAll() {
  for (const folder of [process.env.TEST_PROGRAMS, process.env.TEST_SCRATCH]) {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
