/** Finds an installed browser, and drives it without a window. */

import { existsSync } from 'node:fs';
import puppeteer, { type Browser } from 'puppeteer-core';
import { ScriptError, which } from './shell.ts';

export type BrowserName = 'chromium' | 'firefox';

const PLACES = {
  chromium: {
    setting: 'CHROMIUM',
    commands: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'],
    paths: [
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      'C:/Program Files/Google/Chrome/Application/chrome.exe',
    ],
    debian: 'chromium chromium-driver',
  },
  firefox: {
    setting: 'FIREFOX',
    commands: ['firefox', 'firefox-esr'],
    paths: ['/Applications/Firefox.app/Contents/MacOS/firefox', 'C:/Program Files/Mozilla Firefox/firefox.exe'],
    debian: 'firefox-esr',
  },
};

export const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--js-flags=--expose-gc',
  // Chromium refuses to start as root with its sandbox.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** The browser's executable. Throws, with advice, if there is none. */
export function findBrowser(name: BrowserName = 'chromium'): string {
  const { setting, commands, paths, debian } = PLACES[name];
  const found = process.env[setting] ?? which(commands) ?? paths.find(existsSync);
  if (found && existsSync(found)) return found;
  throw new ScriptError(
    `Cannot find ${name}. Install it (Debian: apt install ${debian}), or set ${setting} to its path.`,
  );
}

export function launchBrowser(name: BrowserName = 'chromium'): Promise<Browser> {
  return puppeteer.launch({
    browser: name === 'chromium' ? 'chrome' : name,
    executablePath: findBrowser(name),
    args: name === 'chromium' ? CHROMIUM_FLAGS : [],
    protocolTimeout: 15 * 60_000,
  });
}
