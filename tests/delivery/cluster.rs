//! A Slurm cluster of one node with two CPUs, inside the test's network namespace.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::harness::{Output, World};
use crate::isolation::{is_isolated, tool};

pub struct Cluster {
    daemons: Vec<Child>,
    folder: TempDir,
}

impl Cluster {
    /// Before the world's first command, which records its variables.
    pub fn start(world: &mut World) -> Self {
        assert!(is_isolated());
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        let at = folder.path().display().to_string();
        let config = format!(
            "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmUser=root\n\
             AuthInfo=socket={at}/munge.sock\nStateSaveLocation={at}\nSlurmdSpoolDir={at}\n\
             SlurmctldPidFile={at}/slurmctld.pid\nSlurmdPidFile={at}/slurmd.pid\n\
             ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n\
             MailProg=/bin/true\nSelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\n\
             SchedulerParameters=sched_interval=1,batch_sched_delay=0\n\
             SlurmdParameters=config_overrides\n\
             NodeName=localhost NodeAddr=127.0.0.1 CPUs=2\n\
             PartitionName=main Nodes=localhost Default=YES State=UP\n"
        );
        let (file, key) = (folder.path().join("slurm.conf"), folder.path().join("key"));
        fs::write(&file, config).unwrap();
        fs::write(&key, "a dummy key for this cluster alone ".repeat(4)).unwrap();
        fs::set_permissions(key, Permissions::from_mode(0o600)).unwrap();
        world.variables.insert("SLURM_CONF", file.into());
        crate::allow(world, "srun");

        let mut cluster = Self { daemons: Vec::new(), folder };
        cluster.spawn(&format!(
            "munged -F -f --socket={at}/munge.sock --key-file={at}/key --pid-file={at}/munged.pid --seed-file={at}/seed"
        ));
        world.wait("munge listens", || cluster.folder.path().join("munge.sock").exists());
        cluster.spawn("slurmctld -D");
        cluster.spawn("slurmd -D");
        world.wait("the node is idle", || {
            Output::of(&mut cluster.command("sinfo -h -o %T")).stdout.trim() == "idle"
        });
        cluster
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(tool(words.next().unwrap()));
        command.args(words).env_clear().env("SLURM_CONF", self.folder.path().join("slurm.conf"));
        command
    }

    fn spawn(&mut self, line: &str) {
        let log =
            File::options().create(true).append(true).open(self.folder.path().join("log")).unwrap();
        let daemon = self.command(line).stdout(log.try_clone().unwrap()).stderr(log).spawn();
        self.daemons.push(daemon.unwrap());
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        Output::of(&mut self.command(line)).exits(0).stdout
    }

    /// The state of each job that has not ended.
    pub fn jobs(&self) -> Vec<String> {
        self.run("squeue -h -o %T").lines().map(str::to_owned).collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.command("scancel --user=root").output();
            eprintln!("-- slurm\n{}", fs::read_to_string(self.folder.path().join("log")).unwrap());
        }
        for mut daemon in self.daemons.drain(..).rev() {
            let _ = kill_process(Pid::from_child(&daemon), Signal::TERM);
            let _ = daemon.wait();
        }
    }
}
