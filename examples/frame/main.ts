/** `npm start -- frame`: normalises a 720p frame of noise. */

import * as nd from 'ndlane';
import { normaliseFrame } from './frame.ts';

await nd.init();
const frame = nd.random.defaultRng(1).integers(0, 256, [720, 1280, 4]).astype('uint8');

const planes = normaliseFrame(frame);

console.log(`[${frame.shape.join(', ')}] ${frame.dtype} became [${planes.shape.join(', ')}] ${planes.dtype}`);
console.log(`The mean of each colour: ${planes.mean([0, 2, 3])}`);
