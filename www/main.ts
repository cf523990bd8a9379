/** The playground's page. */

import { startBenchmark } from './page/benchmark.ts';
import { startDigits } from './page/digits.ts';
import { startExplore } from './page/explore.ts';
import { showTab, startTabs } from './page/tabs.ts';

startTabs();
startExplore(() => showTab('explore'));
startBenchmark();
startDigits();
