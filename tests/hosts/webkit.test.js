// WebKitGTK, through its WebDriver. Debian: apt install webkit2gtk-driver xvfb xauth

import { spawn } from 'node:child_process';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { serve } from '../../scripts/lib/server.ts';
import { which } from '../../scripts/lib/shell.ts';
import { consumer } from '../support/consumer.js';
import { testPages } from '../support/package-pages.js';

async function startDriver() {
  // The driver has to be told its port, so this finds one that is free.
  const placeholder = await serve('.');
  await placeholder.close();
  const { port } = new URL(placeholder.url);
  const driver = spawn('xvfb-run', ['-a', 'WebKitWebDriver', `--port=${port}`], { stdio: 'ignore', detached: true });
  after(() => process.kill(-driver.pid));
  const url = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 200 && !(await fetch(`${url}/status`).catch(() => false)); tries++) await setTimeout(100);
  return async (path, body) => {
    const response = await fetch(url + path, { method: 'POST', body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  };
}

if (which(['WebKitWebDriver']) && which(['xvfb-run'])) {
  const project = await consumer();
  const post = await startDriver();
  const { sessionId, capabilities } = await post('/session', { capabilities: {} });
  console.log(`WebKitGTK ${capabilities.browserVersion}`);
  const visit = async (url) => {
    await post(`/session/${sessionId}/url`, { url });
    const script = `const finish = arguments[0];
      const poll = () => (globalThis.result ? globalThis.result.then(finish, (error) => finish(String(error))) : setTimeout(poll, 20));
      poll();`;
    return post(`/session/${sessionId}/execute/async`, { script, args: [] });
  };
  // WebKitGTK has no SharedArrayBuffer, even in an isolated page.
  testPages(project, visit, 1);
} else {
  test('WebKitGTK', { skip: 'WebKitWebDriver or xvfb-run is not installed' });
}
