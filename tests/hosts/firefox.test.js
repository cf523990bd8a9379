import { after } from 'node:test';
import { launchBrowser } from '../../scripts/lib/browser.ts';
import { consumer } from '../support/consumer.js';
import { testPages } from '../support/package-pages.js';
import { resultOfPage } from '../support/page.js';

const project = await consumer();
const browser = await launchBrowser('firefox');
after(() => browser.close());

testPages(project, (url) => resultOfPage(browser, url));
