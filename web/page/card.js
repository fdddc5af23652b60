// The card in the middle of the page, which speaks while the viewer cannot. All that it shows goes in as text.

/** @import { Words } from './messages.js' */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${id}`);
  }
  return found;
}

const card = element('card', HTMLElement);
const bar = element('loading', HTMLProgressElement);

/** @param {Words & { choices?: Record<string, () => void> }} words */
export function tell({ heading, cause = '', advice = '', choices = {} }) {
  for (const [id, textContent] of Object.entries({ heading, cause, advice })) {
    Object.assign(element(id, HTMLElement), { textContent, hidden: !textContent });
  }
  const buttons = Object.entries(choices).map(([textContent, onclick]) =>
    Object.assign(document.createElement('button'), { textContent, onclick }),
  );
  element('choices', HTMLElement).replaceChildren(...buttons);
  bar.hidden = true;
  card.hidden = false;
}

/** With no share, the bar only shows that work goes on. @param {string} heading @param {number} [share] */
export function showProgress(heading, share) {
  tell({ heading });
  bar.hidden = false;
  fill(bar, share);
}

/** @param {HTMLProgressElement} progress @param {number} [share] */
export function fill(progress, share) {
  if (share === undefined) {
    progress.removeAttribute('value');
  } else {
    progress.value = share;
  }
}

export function hideCard() {
  card.hidden = true;
}
