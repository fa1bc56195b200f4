import { useMutation } from "@tanstack/react-query";
import {
  Activity,
  Cable,
  Cpu,
  Gauge,
  History,
  Layers,
  LogOut,
  type LucideIcon,
  Network,
  SquareTerminal,
  Table2,
} from "lucide-react";
import { NavLink, useNavigate } from "react-router";

import { paths } from "../lib/paths";
import { IconButton, useToast } from "../ui";
import { signOut } from "./login";
import { Logo } from "./Logo";
import styles from "./Sidebar.module.css";
import { ThemePicker } from "./ThemePicker";
import { useUser } from "./user";

function Item({ to, icon: Icon, label }: { to: string; icon: LucideIcon; label: string }) {
  return (
    <NavLink to={to} className={styles.item} title={label}>
      <Icon size={16} aria-hidden />
      <span className={styles.wide}>{label}</span>
    </NavLink>
  );
}

export function Sidebar() {
  const user = useUser();
  const navigate = useNavigate();
  const toast = useToast();
  const leave = useMutation({
    mutationFn: signOut,
    onSuccess: () => navigate(paths.overview),
    onError: (error) => toast(`You are still signed in. ${error.message}`),
  });
  return (
    <header className={styles.sidebar}>
      <div className={styles.brand}>
        <Logo size={22} />
        <span className={styles.wide}>Foxtail</span>
      </div>
      <nav aria-label="Pages">
        <Item to={paths.overview} icon={Gauge} label="Overview" />
        <Item to={paths.editor} icon={SquareTerminal} label="SQL editor" />
        <p className={styles.group}>Work</p>
        <Item to={paths.operations} icon={Activity} label="Operations" />
        <Item to={paths.sessions} icon={Cable} label="Sessions" />
        <Item to={paths.batches} icon={Layers} label="Batches" />
        <Item to={paths.history} icon={History} label="History" />
        <p className={styles.group}>Resources</p>
        <Item to={paths.engines} icon={Cpu} label="Engines" />
        <Item to={paths.tables} icon={Table2} label="Store tables" />
        {user.administrator && <Item to={paths.gateways} icon={Network} label="Gateways" />}
      </nav>
      <div className={styles.row}>
        <ThemePicker />
        <small className={styles.wide} title={`Gateway ${user.gateway}`}>
          {user.version}
        </small>
      </div>
      <div className={styles.account}>
        <div className={styles.wide}>
          <p title={user.login}>{user.login}</p>
          <small>{user.administrator ? "Administrator" : "User"}</small>
        </div>
        <IconButton
          icon={LogOut}
          label="Sign out"
          busy={leave.isPending}
          onClick={() => leave.mutate()}
        />
      </div>
    </header>
  );
}
