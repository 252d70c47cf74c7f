// Parses and draws the charts in a JSON file with the real Mermaid, and prints what each picture has.
import fs from 'node:fs';
import mermaid from 'mermaid';

const found = [];
for (const chart of JSON.parse(fs.readFileSync(process.argv[2], 'utf8'))) {
  const { warnings } = await mermaid.parse(chart);
  const { svg } = await mermaid.render('chart', chart);
  const count = (name) => svg.split(`<g class="${name} `).length - 1;
  found.push({ nodes: count('node'), edges: count('edge'), warnings });
}
console.log(JSON.stringify(found));
