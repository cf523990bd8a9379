/** Opens `url`, and gives what its script leaves in `globalThis.result`, which may be a promise. */
export async function resultOfPage(browser, url) {
  const page = await browser.newPage();
  try {
    const crashed = new Promise((_, reject) => page.once('pageerror', reject));
    const finished = page.goto(url).then(async () => {
      await page.waitForFunction('globalThis.result !== undefined', { polling: 20, timeout: 60_000 });
      return page.evaluate('globalThis.result');
    });
    return await Promise.race([finished, crashed]);
  } finally {
    await page.close();
  }
}
