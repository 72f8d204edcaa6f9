export const PULL_DEFAULTS = {
  head: 'feature',
  base: 'main',
  title: 'Change the shop',
  description: '',
  author: 'author',
  isDraft: false,
  labels: [],
  fork: false,
};
