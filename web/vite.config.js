import { env } from "node:process";

import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/ui/",
  plugins: [react()],
  build: {
    // The content security policy admits no `data:` URL.
    assetsInlineLimit: 0,
    // `./dev package` takes the notices from here.
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 700, // In kB. The largest is the editor, which is loaded on demand.
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
  server: {
    proxy: { "/api/": { target: env.FOXTAIL_URL ?? "http://127.0.0.1:10099" } },
  },
});
