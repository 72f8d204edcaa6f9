export function formatMoney(cents, currency = 'USD') {
  return new Intl.NumberFormat('en-US', { style: 'currency', currency }).format(cents / 100);
}

export function applyDiscount(cents, rate) {
  return Math.round(cents * (1 - rate));
}
