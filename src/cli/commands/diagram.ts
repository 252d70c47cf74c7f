import { mermaid } from '../../report/diagram/mermaid.js';
import { soundGraph } from '../sound-graph.js';

export function printDiagram(file: string): void {
  console.log(mermaid(soundGraph(file, 'it was not drawn')));
}
