import fs from 'node:fs';
import path from 'node:path';

/** The bash.exe in these starts WSL, which has neither our files nor our variables. */
const WSL_FOLDER = /[\\/](system32|sysnative|windowsapps)[\\/]?$/i;

/** The first `bash` or `sh` in the folders of PATH, or else that of Git, which by default adds only its `cmd` folder. */
export function windowsShell(name: string, searchFolders: readonly string[]): string {
  const folders = searchFolders.filter((folder) => path.isAbsolute(folder) && !WSL_FOLDER.test(folder));
  const besideGit = folders
    .filter((folder) => fs.existsSync(path.join(folder, 'git.exe')))
    .map((folder) => path.join(folder, '..', 'bin'));
  const found = [...folders, ...besideGit]
    .map((folder) => path.join(folder, `${name}.exe`))
    .find(fs.existsSync);
  if (found) return found;
  throw new Error(
    `the shell "${name}" was not found; install Git for Windows, or choose another with "shell"`,
  );
}
