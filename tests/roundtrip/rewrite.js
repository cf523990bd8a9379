// ndlane's half of files.py: reads each file of one folder, and puts a copy and a report of its values in another.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as nd from 'ndlane';

const [inputs, outputs] = process.argv.slice(2);

async function rewrite(name) {
  const [input, output] = [join(inputs, name), join(outputs, name)];
  const contents = await nd.load(input);
  if (name.endsWith('.npy')) {
    writeFileSync(output, nd.writeNpy(contents));
    return { '': contents };
  }
  if (name.endsWith('.npz')) {
    await nd.save(output, contents);
    writeFileSync(join(outputs, `deflated-${name}`), nd.writeNpz(contents, { compress: true }));
  } else {
    await nd.save(output, contents, { metadata: nd.readSafetensorsMetadata(readFileSync(input)) });
  }
  return contents;
}

for (const name of readdirSync(inputs)) {
  const report = await rewrite(name).then(
    (arrays) => ({ arrays }),
    ({ code, message }) => ({ code, error: message }),
  );
  writeFileSync(join(outputs, `${name}.json`), JSON.stringify(report));
}
