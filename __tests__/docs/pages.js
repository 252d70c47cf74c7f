// The Markdown pages of the repository, parsed.
import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { root } from '../../scripts/transpile.js';

const markdown = new MarkdownIt({ html: true });

export const pages = ['.', 'docs/guides', 'docs/reference', 'docs/internals'].flatMap((folder) =>
  fs
    .readdirSync(path.join(root, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => {
      const file = path.join(root, folder, name);
      return {
        name: path.posix.join(folder, name),
        file,
        tokens: markdown.parse(fs.readFileSync(file, 'utf8'), {}),
      };
    }),
);
