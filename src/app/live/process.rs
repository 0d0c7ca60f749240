//! Decides whether the process that a state file names is still that run of Claude Code.

use crate::system::time::{Millis, SECOND};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Liveness {
    Dead,
    /// The pid belongs to another machine or container, so it means nothing here.
    Unknowable,
    /// Stopped with Ctrl-Z.
    Suspended,
    Alive,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ProcessId {
    pub pid: u32,
    /// The process's start time in the Linux kernel's ticks. It tells this process from a later one with the same pid.
    pub start_ticks: Option<String>,
    /// Where the pid is valid. On Linux that is `linux:<machine id>:pid:[<namespace>]`.
    pub domain: Option<String>,
    pub started_at: Option<Millis>,
}

impl ProcessId {
    #[cfg(target_os = "linux")]
    pub fn liveness(&self) -> Liveness {
        let Ok(namespace) = std::fs::read_link("/proc/self/ns/pid") else { return Liveness::Unknowable };
        let machine_id = std::fs::read_to_string("/etc/machine-id").unwrap_or_default();
        if !self.is_in_linux_domain(machine_id.trim(), &namespace.to_string_lossy()) {
            return Liveness::Unknowable;
        }
        let stat = std::fs::read(format!("/proc/{}/stat", self.pid)).unwrap_or_default();
        self.liveness_from_stat(&String::from_utf8_lossy(&stat))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn liveness(&self) -> Liveness {
        use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

        if self.is_from_other_system(crate::system::System::CURRENT) {
            return Liveness::Unknowable;
        }
        let Ok(mut system) = System::new() else { return Liveness::Unknowable };
        let pid = Pid::from_u32(self.pid);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        let process = system.process(pid).filter(|process| self.can_have_started_at(process.start_time()));
        match process.map(sysinfo::Process::status) {
            None | Some(ProcessStatus::Zombie | ProcessStatus::Dead) => Liveness::Dead,
            Some(ProcessStatus::Stop) => Liveness::Suspended,
            Some(_) => Liveness::Alive,
        }
    }

    /// Whether the pid belongs to this machine and pid namespace. Every Linux host gives its first namespace the same
    /// number, so for hosts that share a home only the machine id differs.
    #[cfg(any(test, target_os = "linux"))]
    fn is_in_linux_domain(&self, machine_id: &str, namespace: &str) -> bool {
        let Some(domain) = &self.domain else { return true };
        let Some((their_machine, their_namespace)) = domain.strip_prefix("linux:").and_then(|it| it.split_once(':'))
        else {
            return false;
        };
        // The machine id is empty if a sandbox hid it from Claude Code.
        their_namespace == namespace && (their_machine.is_empty() || their_machine == machine_id)
    }

    /// `stat` is the content of `/proc/<pid>/stat`, and is empty if there is no such process.
    #[cfg(any(test, target_os = "linux"))]
    fn liveness_from_stat(&self, stat: &str) -> Liveness {
        // The program's name, in brackets, can hold anything. The state is field 3, and the start time field 22.
        let fields: Vec<&str> = stat.rsplit_once(')').map_or("", |(_, rest)| rest).split_whitespace().collect();
        let is_same = |ticks: &&str| self.start_ticks.as_ref().is_none_or(|known| known == ticks);
        match fields.first().filter(|_| fields.get(19).is_some_and(is_same)) {
            None | Some(&"Z" | &"X") => Liveness::Dead,
            Some(&"T") => Liveness::Suspended,
            Some(_) => Liveness::Alive,
        }
    }

    /// Whether the process ran on another operating system. A container or WSL can share the config folder with its
    /// host.
    #[cfg(any(test, not(target_os = "linux")))]
    fn is_from_other_system(&self, own: crate::system::System) -> bool {
        use crate::system::System;

        let theirs = match self.domain.as_deref().and_then(|domain| domain.split(':').next()) {
            Some("linux" | "wsl") => System::Linux,
            Some("darwin" | "macos") => System::MacOs,
            Some("win32" | "windows") => System::Windows,
            _ => own,
        };
        theirs != own
    }

    /// Whether a process with this start time, in seconds since the epoch, can be the one that wrote the file.
    #[cfg_attr(all(target_os = "linux", not(test)), expect(dead_code, reason = "Linux compares exact ticks"))]
    fn can_have_started_at(&self, seconds: u64) -> bool {
        // The time is 0 for a process that we may not inspect. Claude Code runs as the user, so such a process is not
        // Claude Code. A process that began after the file was written has only reused the pid.
        seconds > 0 && self.started_at.is_none_or(|written| seconds as Millis <= written / SECOND + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::System;

    fn process(domain: Option<&str>) -> ProcessId {
        let domain = domain.map(str::to_owned);
        ProcessId { pid: 7, start_ticks: Some("900".to_owned()), domain, started_at: Some(5_000_400) }
    }

    #[test]
    fn a_pid_counts_only_on_its_own_machine_and_in_its_own_namespace() {
        let is_here = |domain| process(domain).is_in_linux_domain("abc", "pid:[1]");
        assert!(is_here(None) && is_here(Some("linux:abc:pid:[1]")) && is_here(Some("linux::pid:[1]")));
        for elsewhere in ["linux:def:pid:[1]", "linux:abc:pid:[2]", "darwin", "win32:laptop"] {
            assert!(!is_here(Some(elsewhere)), "{elsewhere}");
        }
        assert!(!process(Some("linux:abc:pid:[1]")).is_in_linux_domain("", "pid:[1]"));
    }

    #[test]
    fn a_pid_of_another_system_is_not_looked_up() {
        assert!(process(Some("linux:abc:pid:[1]")).is_from_other_system(System::Windows));
        assert!(process(Some("win32:laptop")).is_from_other_system(System::MacOs));
        assert!(!process(Some("darwin")).is_from_other_system(System::MacOs));
        assert!(!process(None).is_from_other_system(System::Windows));
    }

    #[test]
    fn the_state_and_the_start_are_read_past_any_program_name() {
        let stat = |state: &str, ticks: u32| format!("7 (a) b) {state} {}{ticks} 0", "0 ".repeat(18));
        let liveness = |stat: &str| process(None).liveness_from_stat(stat);
        assert_eq!(liveness(&stat("S", 900)), Liveness::Alive);
        assert_eq!(liveness(&stat("T", 900)), Liveness::Suspended);
        assert_eq!([liveness(&stat("Z", 900)), liveness(&stat("S", 901)), liveness("")], [Liveness::Dead; 3]);
    }

    #[test]
    fn a_later_process_and_one_of_the_system_are_not_the_session() {
        let verdicts = [4_999, 5_001, 5_002, 0].map(|seconds| process(None).can_have_started_at(seconds));
        assert_eq!(verdicts, [true, true, false, false]);
    }
}
