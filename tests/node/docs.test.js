import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import * as nd from 'ndlane';
import ts from 'typescript5';
import { readApi } from '../../scripts/lib/api.ts';
import { referenceText } from '../../scripts/lib/reference.ts';
import { inRoot } from '../../scripts/lib/shell.ts';

const AsyncFunction = (async () => {}).constructor;
const entries = readApi();
const read = (path) => readFileSync(inRoot(path), 'utf8');

// Examples save files.
const folder = mkdtempSync(join(tmpdir(), 'ndlane-docs-'));
process.chdir(folder);
after(() => rmSync(folder, { recursive: true }));

/** Runs an example. An expression that a comment follows on its line has to equal that comment's value. */
async function runExample(example) {
  const source = ts.createSourceFile('example.ts', example, ts.ScriptTarget.Latest, true);
  const statements = source.statements.filter((statement) => !ts.isImportDeclaration(statement));
  const checked = statements.map((statement) => {
    const stated = /^ *\/\/ (.*)/.exec(example.slice(statement.end))?.[1];
    if (!stated || !ts.isExpressionStatement(statement)) return statement.getText();
    const expression = statement.expression.getText();
    const thrown = /^throws (.*)/.exec(stated)?.[1];
    if (thrown) return `assert.throws(() => ${expression}, { message: ${thrown} });`;
    return `assert.deepEqual(${expression}, ${stated});`;
  });
  const code = ts.transpile(`async function example() {\n${checked.join('\n')}\n}`, { target: ts.ScriptTarget.ES2022 });
  await new AsyncFunction('nd', 'assert', `${code}\nawait example();`)(nd, assert);
}

test('an example whose comment is wrong fails', () => assert.rejects(runExample('nd.sum([1, 2]); // 4')));

test('every export has TSDoc, and every function an example', () => {
  const isBare = ({ name, parameters, text, examples }) =>
    !text || (parameters && name.startsWith('nd.') && !examples[0]);
  assert.deepEqual(
    entries.filter(isBare).map(({ name }) => name),
    [],
  );
  for (const name of Object.keys(nd))
    assert.ok(
      entries.some((entry) => entry.name.split('.')[1] === name),
      name,
    );
});

test('the reference is what `npm run docs` writes', () => assert.ok(read('docs/api.md') === referenceText(entries)));

test('every example of the TSDoc holds', async () => {
  const failures = [];
  for (const { name, examples } of entries) {
    for (const example of examples)
      await runExample(example).catch((error) => failures.push(`${name}: ${error.message}`));
  }
  assert.deepEqual(failures, []);
});

for (const page of ['README.md', 'docs/guide.md', 'docs/memory.md']) {
  test(`every example in ${page} holds`, async () => {
    const examples = [...read(page).matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code]) => code);
    assert.ok(examples.length > 0);
    for (const example of examples) await runExample(example);
  });
}

test('every link between pages leads to a file', () => {
  for (const page of ['README.md', ...readdirSync(inRoot('docs')).map((name) => `docs/${name}`)]) {
    for (const [, link] of read(page).matchAll(/\]\((?!https?:|#)([\w./-]+\.\w+|[\w./-]+\/\w+)[#)]/g)) {
      assert.ok(existsSync(inRoot(dirname(page), link)), `${page} links to ${link}`);
    }
  }
});
