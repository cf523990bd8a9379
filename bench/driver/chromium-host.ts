/** Contestants that are cross-origin-isolated pages, each in a Chromium of its own. */

import { relative } from 'node:path';
import { launchBrowser } from '../../scripts/lib/browser.ts';
import { serve } from '../../scripts/lib/server.ts';
import { root } from '../../scripts/lib/shell.ts';
import type { Reply } from '../contestant/protocol.ts';
import { bundleContestant } from './bundle.ts';
import type { Host } from './channel.ts';

export async function chromiumHost(folder: string): Promise<Host> {
  const locate = (file: string): string => `/${relative(root, file).replaceAll('\\', '/')}`;
  const entry = locate(await bundleContestant('page', folder));
  const files = { '/index.html': `<!doctype html><script type="module" src="${entry}"></script>` };
  const server = await serve(root, { files });
  const host: Host = {
    name: 'Chromium',
    async open() {
      const browser = await launchBrowser();
      host.name = (await browser.version()).replace(/^.*\/(\d+).*/, 'Chromium $1');
      const [page] = await browser.pages();
      await page.goto(server.url);
      const leader = browser.process()?.pid;
      return {
        pid: leader && -leader,
        send: (request) => page.evaluate(`answer(${JSON.stringify(request)})`) as Promise<Reply>,
        close: () => browser.close(),
      };
    },
    locate,
    close: () => server.close(),
  };
  return host;
}
