import { useQuery } from "@tanstack/react-query";

import { isFinal } from "../../lib/queries";
import { Badge, LogView, MAX_LOG_LINES } from "../../ui";
import styles from "./LiveLog.module.css";
import { Loaded } from "./Loaded";
import { extended, type LogTail, type ReadLog } from "./logTail";
import { Card } from "./Page";

const POLL_MILLIS = 1000;
const CATCH_UP_MILLIS = 20;

interface Reading extends LogTail {
  /** It was begun after the writer had ended, so no later one is needed. */
  last: boolean;
}

interface LiveLogProps {
  /** Whose log it is. */
  id: string;
  read: ReadLog;
  /** Whether more may still be written. */
  live: boolean;
  /** Shows nothing unless there is a log. */
  optional?: boolean;
}

export function LiveLog({ id, read, live, optional = false }: LiveLogProps) {
  const query = useQuery<Reading>({
    queryKey: ["log", id],
    queryFn: async ({ client, queryKey, signal }) => {
      const tail = client.getQueryData<LogTail>(queryKey);
      return { ...extended(tail, await read(tail?.next, signal), MAX_LOG_LINES), last: !live };
    },
    refetchInterval: ({ state: { data, error } }) => {
      if (error) return (live || !isFinal(error)) && POLL_MILLIS;
      if (data?.more) return CATCH_UP_MILLIS;
      return !data?.last && POLL_MILLIS;
    },
  });

  if (optional && !query.data) return null;
  const badge = live && !query.isError && (
    <Badge tone="success" dot>
      Live
    </Badge>
  );
  return (
    <Card title="Log" actions={badge} className={styles.card}>
      <Loaded query={query} quiet>
        {({ lines, omitted }) => <LogView label="Log lines" lines={lines} omitted={omitted} />}
      </Loaded>
    </Card>
  );
}
