import { applyDiscount } from './money.js';

const MEMBER_DISCOUNT_PERCENT = 10;

export function amountDue(cents, customer) {
  return customer.isMember ? applyDiscount(cents, MEMBER_DISCOUNT_PERCENT) : cents;
}
