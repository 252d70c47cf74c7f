// Detects changes outside the workspace, such as a login, which no checkpoint can carry but which decide where a
// deploy goes.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { tryOrUndefined } from '../../base/errors.js';
import { pathInside, tryStat } from '../../base/files.js';
import { quotedList } from '../../base/text.js';
import type { AttemptResult } from '../../engine/ports.js';
import { splitConfig } from './checkout.js';
import { CannotSave } from './format.js';
import { type Roots, childName } from './roots.js';

/** Each tool's place in the home folder, the variable that moves it, and the files in it that matter. */
const loginFiles: [place: string, variable?: string, files?: string[]][] = [
  ['.kube/config', 'KUBECONFIG'],
  ['.aws/config', 'AWS_CONFIG_FILE'],
  ['.aws/credentials', 'AWS_SHARED_CREDENTIALS_FILE'],
  ['.azure', 'AZURE_CONFIG_DIR', ['azureProfile.json', 'clouds.config', 'config']],
  [
    '.config/gcloud',
    'CLOUDSDK_CONFIG',
    ['active_config', 'configurations', 'credentials.db', 'application_default_credentials.json'],
  ],
  ['.docker', 'DOCKER_CONFIG', ['config.json', 'buildx/current']],
  ['.npmrc', 'NPM_CONFIG_USERCONFIG'],
  ['.gitconfig', 'GIT_CONFIG_GLOBAL'],
  ['.config/git/config'],
  ['.git-credentials'],
  ['.netrc'],
  ['.ssh'],
];

export class OutsideFiles {
  private readonly places = new Set<string>();
  /** The names of git's config files, by path. */
  private readonly configs = new Map<string, string>();
  private contents = new Map<string, string>();
  /** The files that changed while ordinary nodes ran, with what they held before and those nodes. */
  private readonly changes = new Map<string, { was?: string; nodes: Set<string> }>();
  /** The paths in what ordinary nodes have exported. */
  private readonly exported = new Map<string, { node: string; isOnPath: boolean }>();

  constructor(
    private readonly roots: Roots,
    private readonly authors: Authors,
  ) {}

  /** Watches the login files that a node with these variables would use. */
  watchLogins(env: Record<string, string>): void {
    const read = (name: string) => env[name] ?? process.env[name];
    for (const [place, variable, files = ['']] of loginFiles) {
      const moved = variable ? read(variable)?.split(path.delimiter) : undefined;
      for (const folder of moved?.filter(Boolean) ?? [path.join(read('HOME') ?? os.homedir(), place)]) {
        for (const file of files) this.watch(path.resolve(this.roots.workspace, folder, file));
      }
    }
  }

  watchGitConfig(folder: string, file: string): void {
    this.configs.set(file, childName(folder, '.git/config'));
    this.watch(file);
  }

  /** Attributes each change since the last scan to the ordinary nodes that are running. */
  scan(): void {
    const now = new Map([...this.places].flatMap((place) => this.read(place)));
    const running = [...this.authors.running.keys()];
    for (const file of running.length > 0 ? new Set([...this.contents.keys(), ...now.keys()]) : []) {
      const was = this.contents.get(file);
      if (now.get(file) === was) continue;
      const change = this.changes.get(file) ?? { was, nodes: new Set() };
      for (const node of running) change.nodes.add(node);
      this.changes.set(file, change);
    }
    this.contents = now;
  }

  noteExports(node: string, { env = {}, path: folders = [] }: AttemptResult): void {
    const inherited = new Set(process.env.PATH?.split(path.delimiter));
    for (const [name, value] of Object.entries(env)) {
      const files = value.split(path.delimiter).filter((one) => path.isAbsolute(one) && !inherited.has(one));
      for (const file of files) this.exported.set(file, { node, isOnPath: name === 'PATH' });
    }
    // A node that names a folder relies on it, even if it is on PATH already, as ~/.local/bin often is.
    for (const one of folders) if (path.isAbsolute(one)) this.exported.set(one, { node, isOnPath: true });
  }

  /**
   * Throws CannotSave if a new runner would lack what a node has left. `named` are the named files that a symbolic
   * link puts outside the workspace.
   */
  check(named: readonly string[]): void {
    const { authors, roots } = this;
    for (const [file, { was, nodes }] of this.changes) {
      // If a repository was removed, changes to its config no longer matter.
      const isUndone = this.contents.get(file) === was || (this.configs.has(file) && !tryStat(file));
      // A node that has failed runs again, and makes its change again.
      const finished = [...nodes].filter((node) => authors.finished.has(node));
      if (!isUndone) this.refuse(file, finished, (name) => `changed "${name}"`);
    }
    for (const [file, { node, isOnPath }] of this.exported) {
      const stats = tryStat(file);
      if (!stats || roots.nameOf(file) !== undefined) continue;
      const nodes = authors.at(isOnPath || stats.isFile() ? stats.ctimeMs : stats.birthtimeMs);
      const use = isOnPath ? 'added to PATH' : 'exported';
      this.refuse(file, nodes, (name) => `wrote to "${name}", which "${node}" has ${use}`);
    }
    for (const file of named) {
      const nodes = authors.at(tryStat(file)?.ctimeMs ?? 0);
      this.refuse(file, nodes, (name) => `wrote "${name}", which a link puts outside the workspace`);
    }
  }

  private watch(place: string): void {
    if (this.places.has(place)) return;
    this.places.add(place);
    for (const [file, content] of this.read(place)) this.contents.set(file, content);
  }

  /** Reads a file, or each file in a folder, by path. It leaves out whatever a checkpoint saves. */
  private read(place: string): [string, string][] {
    const stats = tryStat(place);
    const isConfig = this.configs.has(place);
    if (!stats || (!isConfig && this.roots.nameOf(place) !== undefined)) return [];
    const children = stats.isDirectory() ? (tryOrUndefined(() => fs.readdirSync(place)) ?? []) : [''];
    return children.flatMap((child) => {
      const file = path.join(place, child);
      const content = tryStat(file)?.isFile() && tryOrUndefined(() => fs.readFileSync(file, 'latin1'));
      return content ? [[file, isConfig ? splitConfig(content).rest : content]] : [];
    });
  }

  private refuse(file: string, nodes: readonly string[], describeChange: (name: string) => string): void {
    const inHome = pathInside(os.homedir(), file);
    const name =
      this.configs.get(file) ?? pathInside(this.roots.workspace, file) ?? (inHome ? `~/${inHome}` : file);
    if (nodes.length === 0 || this.roots.excludes(name) || this.roots.excludes(file)) return;
    throw new CannotSave(
      `${quotedList(nodes, 5, 'or')} ${describeChange(name)}, and a new runner would not have that. Do it in a node ` +
        'with "setup: true", which a resume runs again. Or, if no later node depends on it, add to the graph: ' +
        this.roots.describeExclusion([name]),
      true,
    );
  }
}

/** The file system's clock lags behind ours by up to this many milliseconds. */
const clockLag = 10;

/** Records when each ordinary node ran, so that a message can name the node that changed a file. */
export class Authors {
  private readonly spans: { node: string; from: number; to: number }[] = [];
  readonly running = new Map<string, { to: number }>();
  /** The nodes that no resume will run again. */
  readonly finished = new Set<string>();

  start(node: string): void {
    const span = { node, from: Date.now() - clockLag, to: Infinity };
    this.spans.push(span);
    this.running.set(node, span);
  }

  end(node: string, isFinished: boolean): void {
    const span = this.running.get(node);
    if (span) span.to = Date.now() + 1;
    this.running.delete(node);
    if (isFinished) this.finished.add(node);
  }

  at(time: number): string[] {
    const spans = this.spans.filter(({ from, to }) => from <= time && time <= to);
    return [...new Set(spans.map(({ node }) => node))];
  }
}
