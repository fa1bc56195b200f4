import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";

import { messageOf } from "../lib/format";
import { Button, EmptyState } from "../ui";

/** Keeps the navigation when a page breaks, as when an upgrade has replaced the code that it loads. */
export class ErrorBoundary extends Component<{ children: ReactNode }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { message: messageOf(error) };
  }

  override render() {
    if (this.state.message === undefined) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload the console</Button>;
    return (
      <EmptyState icon={CircleAlert} title="This page cannot be shown" action={reload}>
        {this.state.message}
      </EmptyState>
    );
  }
}
