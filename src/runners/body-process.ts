import { spawn } from 'node:child_process';
import fs from 'node:fs';
import type { Readable } from 'node:stream';
import type { StopSignal } from '../engine/ports.js';
import { type ProcessCommand, checkFolder, checkVariables, explainSpawnError } from './command.js';
import type { Pipes } from './pipes.js';
import { type ProcessGroups, isRunning } from './process-groups.js';

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** What we stopped it with, if it had not ended by itself. */
  stoppedBy?: StopSignal;
}

interface Launch {
  cwd: string;
  variables: Map<string, string>;
  pipes: Pipes;
  onStart(leader: number): void;
  onOutput(stream: Readable): void;
}

/** The process of one attempt, which leads a process group of its own. */
export class BodyProcess {
  private leader?: number;
  private stopping?: { signal: StopSignal; gone: Promise<void> };

  constructor(private readonly groups: ProcessGroups) {}

  /** Starts it at once. Resolves when it has exited and, if it was stopped, its group is gone. */
  async run(command: ProcessCommand, options: Launch): Promise<Exit> {
    const { cwd, variables } = options;
    checkFolder(cwd);
    checkVariables(variables);
    const pipes = [options.pipes.open(), options.pipes.open()];
    const exited = new Promise<Exit>((resolve, reject) => {
      for (const pipe of pipes) if (pipe) options.onOutput(pipe.reader);
      const child = spawn(command.program, command.args, {
        cwd,
        env: Object.fromEntries(variables),
        stdio: ['ignore', ...pipes.map((pipe) => pipe?.writer ?? ('pipe' as const))],
        // On Windows this would open a console, and taskkill needs no group.
        detached: process.platform !== 'win32',
        windowsHide: true,
      });
      child.on('error', reject).on('exit', (code, signal) => {
        if (this.leader) this.groups.leaderExited(this.leader);
        this.leader = undefined;
        resolve({ code, signal, stoppedBy: this.stopping?.signal });
      });
      this.leader = child.pid;
      if (child.pid) this.groups.add(child.pid);
      if (child.pid) options.onStart(child.pid);
      for (const stream of [child.stdout, child.stderr]) if (stream) options.onOutput(stream);
    });
    for (const pipe of pipes) if (pipe) fs.closeSync(pipe.writer);

    const exit = await exited.catch((cause: unknown) => {
      throw new Error(explainSpawnError(cause, command.program, variables), { cause });
    });
    await this.stopping?.gone;
    return exit;
  }

  stop(signal: StopSignal): void {
    // It may have ended by itself a moment ago, with the news still on its way to us.
    if (!this.leader || !isRunning(this.leader)) return;
    this.stopping ??= { signal, gone: this.groups.end(this.leader, signal) };
  }
}
