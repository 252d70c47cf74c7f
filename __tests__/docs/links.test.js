import fs from 'node:fs';
import path from 'node:path';
import { pages } from './pages.js';

const linksIn = ({ tokens }) =>
  tokens
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((link) => link !== null && !URL.canParse(link));

/** GitHub's anchor for each heading. */
const anchorsIn = ({ tokens }) =>
  tokens
    .filter((_, index) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => children.map(({ content }) => content).join(''))
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

const anchors = new Map(pages.map((page) => [page.file, anchorsIn(page)]));

function resolves(page, link) {
  const [target, anchor] = link.split('#');
  const file = target ? path.resolve(path.dirname(page.file), target) : page.file;
  return anchor === undefined ? fs.existsSync(file) : anchors.get(file)?.includes(anchor);
}

test.each(pages)('every relative link of $name resolves', (page) => {
  expect(linksIn(page).filter((link) => !resolves(page, link))).toEqual([]);
});

test('the README links to every page', () => {
  const others = pages.map(({ name }) => name).filter((name) => name !== 'README.md');
  const linked = linksIn(pages.find(({ name }) => name === 'README.md'));
  expect(others.filter((name) => !linked.includes(name))).toEqual([]);
});
