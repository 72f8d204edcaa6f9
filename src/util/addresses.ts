export const isLoopback = (url: string): boolean =>
  /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(new URL(url).hostname);
