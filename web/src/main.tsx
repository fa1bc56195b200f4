import "./styles/tokens.css";
import "./styles/base.css";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";

import { App } from "./app/App";
import { startTheme } from "./lib/theme";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root");

startTheme();
createRoot(root).render(
  <StrictMode>
    {/* Filters are controlled by the URL, so a change to it must render at once. */}
    <BrowserRouter basename="/ui" useTransitions={false}>
      <App />
    </BrowserRouter>
  </StrictMode>,
);
