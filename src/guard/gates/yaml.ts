import { isAlias, isCollection, isMap, isScalar, parseAllDocuments, visit } from 'yaml';
import { type FileVersion, lineAt } from '../versions.ts';
import type { Document } from './document.ts';

export function readYaml({ text }: FileVersion): Document {
  const documents = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  const [error] = documents.flatMap(({ errors }) => errors);
  const [duplicates, shape]: [Document['duplicates'], unknown[]] = [[], []];
  for (const document of documents) {
    visit(document, {
      Node(_, node) {
        // Quotes decide whether `3.10` or `no` is text.
        const isBare =
          isScalar(node) &&
          node.type === 'PLAIN' &&
          /^([\d.+~-].*|y|n|yes|no|on|off|true|false|null|<<|)$/i.test(node.source ?? '');
        shape.push(
          isAlias(node)
            ? node.source
            : [node.tag, node.anchor, isCollection(node) ? [isMap(node), node.items.length] : [node.source, isBare]],
        );
        const seen = new Map<string, number>();
        for (const { key } of isMap(node) ? node.items : []) {
          if (!isScalar(key) || key.source === '<<') continue;
          const [name, offset] = [`${typeof key.value} ${key.source}`, key.range?.[0] ?? 0];
          if (seen.has(name))
            duplicates.push({
              key: String(key.source),
              line: lineAt(text, offset),
              firstLine: lineAt(text, seen.get(name) ?? 0),
            });
          seen.set(name, offset);
        }
      },
    });
  }
  if (error) return { duplicates: [], error: { line: lineAt(text, error.pos[0]), problem: error.code } };
  try {
    return { value: documents.at(-1)?.toJS({ maxAliasCount: 10_000 }), shape: JSON.stringify(shape), duplicates };
  } catch (problem) {
    // An alias that names nothing, or aliases that multiply.
    if (!(problem instanceof ReferenceError)) throw problem;
    return { duplicates, error: { line: 1, problem: problem.message } };
  }
}
