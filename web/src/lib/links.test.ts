import { expect, test } from "vitest";

import { webAddress } from "./links";

test.each(["http://driver.example:4040/", "https://example.com/proxy/app_1/?a=b"])(
  "%s is linked",
  (url) => {
    expect(webAddress(url)).toBe(url);
  },
);

test.each([
  null,
  "",
  "javascript:alert(1)",
  " JaVa\nScript:alert(1)//http://",
  "data:text/html,x",
  "file:///etc/hosts",
  "//example.com",
  "/api/v1/sessions",
  "driver:4040",
])("%j is not", (url) => {
  expect(webAddress(url)).toBeNull();
});
