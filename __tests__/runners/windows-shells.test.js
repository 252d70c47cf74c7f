import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { windowsShell } from '../../src/runners/commands.js';
import { Workspace } from '../support/workspace.js';

const hasPwsh = spawnSync('sh', ['-c', 'command -v pwsh']).status === 0;

test("Windows' bash is never that of WSL, and may be beside git", () => {
  const files = ['System32/bash.exe', 'Git/cmd/git.exe', 'Git/bin/bash.exe', 'msys/bash.exe'];
  const disk = new Workspace(undefined, Object.fromEntries(files.map((file) => [file, ''])));
  const bashAmong = (...folders) =>
    windowsShell(
      'bash',
      folders.map((folder) => disk.path(folder)),
    );
  expect(bashAmong('System32', 'Git/cmd')).toBe(disk.path('Git/bin/bash.exe'));
  expect(bashAmong('Git/cmd', 'msys')).toBe(disk.path('msys/bash.exe'));
  expect(() => bashAmong('System32')).toThrow('install Git for Windows');
});

test('cmd and powershell get their scripts as a runner writes them, and UTF-16 outputs are read', async () => {
  const nodes = { cmd: { shell: 'cmd', run: 'one\ntwo' }, ps: { shell: 'powershell', run: 'three' } };
  const here = new Workspace(
    { name: 'shells', nodes },
    {
      'bin/cmd': '#!/bin/sh\necho "$1 $2 $3 $4 $5 $6" > flags; cp "$7" given.cmd\n',
      'bin/powershell': '#!/bin/sh\ncp utf16 "$GITHUB_OUTPUT"\n',
      utf16: Buffer.from('\ufeffword=twö\r\n', 'utf16le'),
    },
  );
  for (const name of ['cmd', 'powershell']) fs.chmodSync(here.path(`bin/${name}`), 0o755);
  const { json } = await here.run([], { PATH: `${here.path('bin')}:${process.env.PATH}` });
  expect(here.read('flags')).toBe('/D /E:ON /V:OFF /S /C CALL\n');
  expect(here.read('given.cmd')).toBe('@echo off\r\none\r\ntwo');
  expect(json.outputs.ps).toEqual({ word: 'twö' });
});

(hasPwsh ? test : test.skip)(
  'pwsh gives outputs and failures, from a folder with a quote in its name',
  async () => {
    const pwsh = (run) => ({ shell: 'pwsh', allow_failure: true, run });
    const nodes = {
      writes: pwsh('"word=twö" >> $env:GITHUB_OUTPUT'),
      stops: pwsh('Get-Item missing; New-Item reached'),
      program: pwsh('sh -c "exit 7"'),
    };
    const here = new Workspace({ name: 'shells', nodes }, { "O'Brien temp/keep": '' });
    const env = {
      TMPDIR: here.path("O'Brien temp"),
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
    };
    const { json, statuses } = await here.run([], env);
    expect(statuses).toEqual({ writes: 'succeeded', stops: 'failed', program: 'failed' });
    expect([json.outputs.writes, here.has('reached')]).toEqual([{ word: 'twö' }, false]);
  },
);
