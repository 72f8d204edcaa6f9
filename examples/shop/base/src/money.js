export function formatPrice(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}

export function applyDiscount(cents, percent) {
  return Math.round(cents * (1 - percent / 100));
}
