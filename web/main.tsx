import './styles/base.css';
import './styles/controls.css';
import './styles/frame.css';
import './styles/parts.css';
import './styles/states.css';
import './styles/rows.css';
import './styles/reviews.css';
import './styles/coverage.css';
import './styles/code.css';
import './styles/tasks.css';
import './styles/trends.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { redeemLink } from './session.ts';

await redeemLink();
addEventListener('hashchange', redeemLink);
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
