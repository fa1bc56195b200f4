import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button, Dialog, IconButton, Notice, useToast } from "../../ui";

interface ConfirmButtonProps {
  icon: LucideIcon;
  /** On the button, and on the one that confirms. */
  label: string;
  question: string;
  /** Only the icon, for a row of a table. */
  compact?: boolean;
  /** Resolves to a sentence that says what has happened. */
  act: () => Promise<string>;
  onOpen?: () => void;
  /** What it is done to, and with which consequences. */
  children: ReactNode;
}

/** A button for what cannot be undone. A refusal is shown in its dialog. */
export function ConfirmButton(props: ConfirmButtonProps) {
  const { icon, label, question, compact = false, act, onOpen, children } = props;
  const [open, setOpen] = useState(false);
  const client = useQueryClient();
  const toast = useToast();
  const action = useMutation({
    mutationFn: act,
    onSuccess: (outcome) => {
      setOpen(false);
      toast(outcome);
      void client.invalidateQueries();
    },
  });

  function ask() {
    action.reset();
    onOpen?.();
    setOpen(true);
  }

  return (
    <>
      {compact ? (
        <IconButton size="small" icon={icon} label={label} onClick={ask} />
      ) : (
        <Button variant="danger" icon={icon} onClick={ask}>
          {label}
        </Button>
      )}
      {open && (
        <Dialog
          title={question}
          onClose={() => setOpen(false)}
          footer={
            <>
              <Button onClick={() => setOpen(false)}>Go back</Button>
              <Button variant="danger" busy={action.isPending} onClick={() => action.mutate()}>
                {label}
              </Button>
            </>
          }
        >
          {children}
          {action.error && <Notice tone="danger">{action.error.message}</Notice>}
        </Dialog>
      )}
    </>
  );
}
