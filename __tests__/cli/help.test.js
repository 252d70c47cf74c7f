import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/transpile.js';
import { Workspace } from '../support/workspace.js';

test("each command's help is short, fits 80 columns and has an example", async () => {
  const workspace = new Workspace();
  const { stdout: overview } = await workspace.cli(['--help']);
  const commands = overview.split('Commands:')[1].match(/(?<=^ {2})(?!help|graphgate)[a-z]+/gm);
  expect(commands).toEqual(expect.arrayContaining(['run', 'diagram']));
  for (const command of commands) {
    const { code, stdout } = await workspace.cli([command, '--help']);
    const lines = stdout.trimEnd().split('\n');
    expect(code).toBe(0);
    expect(stdout).toMatch(new RegExp(`\\nExamples?:\\n.*graphgate ${command}\\b`));
    expect(lines.slice(30)).toEqual([]);
    expect(lines.filter(({ length }) => length > 80)).toEqual([]);
  }
});

test("--version is the package's", async () => {
  const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  expect(await new Workspace().cli(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
});
