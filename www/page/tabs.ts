/** Tabs that follow the arrow keys and the address. */

import { find } from './dom.ts';

const tabs = [...document.querySelectorAll<HTMLElement>('[role=tab]')];
const panelOf = (tab: HTMLElement): string => tab.getAttribute('aria-controls') ?? '';

export function showTab(panel: string): void {
  const chosen = tabs.find((tab) => panelOf(tab) === panel) ?? tabs[0];
  for (const tab of tabs) {
    tab.setAttribute('aria-selected', String(tab === chosen));
    tab.tabIndex = tab === chosen ? 0 : -1;
    find(`#${panelOf(tab)}`).hidden = tab !== chosen;
  }
  history.replaceState(null, '', chosen === tabs[0] ? location.pathname + location.search : `#/${panelOf(chosen)}`);
}

export function startTabs(): void {
  for (const [index, tab] of tabs.entries()) {
    tab.onclick = () => showTab(panelOf(tab));
    tab.onkeydown = (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      tabs.at(next)?.focus();
      tabs.at(next)?.click();
    };
  }
  const follow = (): void => showTab(location.hash.slice('#/'.length));
  addEventListener('hashchange', follow);
  follow();
}
