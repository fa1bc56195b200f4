// How a session is shown, wherever it is listed.
import { Unplug } from "lucide-react";
import { Link } from "react-router";

import { closeSession, type Session, type SessionState } from "../../api";
import { formatCount, formatDuration, plural } from "../../lib/format";
import { paths } from "../../lib/paths";
import { Ago, EngineLink, State, type States, Text } from "../parts/Cells";
import { ConfirmButton } from "../parts/ConfirmButton";
import type { Column } from "../parts/Table";
import { frontendName, NONE, shortId } from "../parts/values";

export const SESSION_STATES: States<SessionState> = {
  starting: { label: "Starting", tone: "warning" },
  active: { label: "Active", tone: "info" },
  idle: { label: "Idle", tone: "neutral" },
  failed: { label: "Failed", tone: "danger" },
};

export function idleTime({ state, idleMillis }: Session): string {
  if (state === "active" || state === "starting") return NONE;
  return idleMillis < 1000 ? "< 1 s" : formatDuration(idleMillis - (idleMillis % 1000));
}

export function CloseSession({ session, compact }: { session: Session; compact?: boolean }) {
  const running = session.runningOperations;
  return (
    <ConfirmButton
      icon={Unplug}
      label="Close session"
      question={`Close session ${shortId(session.id)}?`}
      compact={compact}
      act={() => closeSession(session.id).then(() => "The session has been closed.")}
    >
      <p>
        <b>{session.user}</b> loses its settings, temporary views and unread results.
        {running > 0 && ` This cancels ${plural(running, "running operation")}.`}
      </p>
    </ConfirmButton>
  );
}

export function sessionColumns(shown: {
  user: boolean;
  all: boolean;
}): (Column<Session> | false)[] {
  return [
    {
      title: "Session",
      cell: ({ id, name }) => (
        <>
          <Link to={paths.session(id)} className="mono">
            {shortId(id)}
          </Link>{" "}
          <span className="muted" title={name}>
            {name}
          </span>
        </>
      ),
    },
    { title: "State", width: 6.5, cell: (each) => <State of={SESSION_STATES} is={each.state} /> },
    shown.user && { title: "User", width: 7, cell: (each) => <Text>{each.user}</Text> },
    shown.all && {
      title: "Client",
      width: 12,
      cell: (each) => (
        <>
          {frontendName(each.frontend)} <span className="muted">{each.address}</span>
        </>
      ),
    },
    shown.all && { title: "Engine", width: 9.5, cell: (each) => <EngineLink of={each} /> },
    {
      title: "Operations",
      width: 6.25,
      numeric: true,
      order: "operations",
      cell: (each) => formatCount(each.totalOperations),
    },
    { title: "Idle", width: 5.5, numeric: true, order: "idle", cell: idleTime },
    {
      title: "Opened",
      width: 6,
      numeric: true,
      order: "",
      cell: (each) => <Ago time={each.opened} />,
    },
    {
      title: "Actions",
      width: 2.25,
      actions: true,
      cell: (each) => <CloseSession session={each} compact />,
    },
  ];
}
