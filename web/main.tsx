import './styles/index.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { chores } from './chores/chores.ts';
import { keepForOffline } from './offline.ts';
import { followSuggestions } from './state/suggestions.ts';

followSuggestions();
render(<App />, document.body);
if (isSecureContext) chores().removeAbandonedScratch();
if (import.meta.env.PROD) keepForOffline();
