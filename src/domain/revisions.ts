export interface Revisions {
  mergeBase: string;
  head: string;
}
