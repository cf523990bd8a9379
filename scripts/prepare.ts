/** npm's `prepare` hook: builds the package when it is packed, published, or installed from git. */

import { relative } from 'node:path';
import { build } from './lib/build.ts';
import { main, root } from './lib/shell.ts';

const { npm_command: command = '', npm_config_user_agent: agent = '', INIT_CWD: startedIn = root } = process.env;
// npm also calls this after fetching a checkout's own dependencies, which should not cost a build.
const installsOwnDependencies =
  agent.startsWith('npm/') && ['install', 'ci'].includes(command) && relative(root, startedIn) === '';

if (!installsOwnDependencies) await main(build);
