//! An X server of the test's own, and a viewer on it that is driven with `xdotool`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::image::Image;

const VOXCAST: &str = env!("CARGO_BIN_EXE_voxcast");

/// Asks until there is an answer. The deadline only turns a hang into a failure.
#[track_caller]
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// A process that ends with the test.
struct Process(Child);

impl Process {
    fn send_signal(&self, signal: i32) {
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", self.0.id())]).status().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Unlike a kill, this lets an X server remove its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            self.send_signal(libc::SIGTERM);
            self.0.wait().ok();
        }
    }
}

pub struct Desktop {
    server: Process,
    display: String,
    folder: TempDir,
}

impl Desktop {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "820x620x24", "-nolisten", "tcp", "-noreset"]);
        let mut server = Process(server.stdout(Stdio::piped()).spawn().expect("the test needs Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        Self { server, display: format!(":{number}"), folder: TempDir::new().unwrap() }
    }

    pub fn stop_server(&self) {
        self.server.send_signal(libc::SIGTERM);
    }

    /// What the latest viewer has written to standard error.
    pub fn viewer_log(&self) -> String {
        std::fs::read_to_string(self.path("viewer.log")).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A program that runs on this desktop and in its folder, and finds `voxcast` on its path.
    pub fn command(&self, program: &str) -> Command {
        let mut paths = vec![Path::new(VOXCAST).parent().unwrap().to_owned()];
        paths.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("PATH", std::env::join_paths(paths).unwrap());
        command.env("XDG_STATE_HOME", self.path("state"));
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// What a shell's line prints, if it succeeds.
    fn try_shell(&self, line: &str) -> Option<Vec<u8>> {
        let output = self.command("sh").args(["-c", line]).output().unwrap();
        assert_ne!(output.status.code(), Some(127), "{}", String::from_utf8_lossy(&output.stderr));
        output.status.success().then_some(output.stdout)
    }

    fn find(&self, ending: &str) -> Option<PathBuf> {
        let mut files = self.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        files.find(|path| path.to_string_lossy().ends_with(ending))
    }

    /// Runs a `voxcast render` line whose picture's name ends in `render.png`.
    pub fn render(&self, line: &str) -> Image {
        self.try_shell(line).unwrap_or_else(|| panic!("{line} failed"));
        Image::take(&self.find("render.png").unwrap())
    }

    /// Opens a file at a scale of pixels to points, and waits until it has loaded.
    pub fn view(&self, file: &str, scale: u32) -> Viewer<'_> {
        // A test that runs in the background inherits an ignored SIGINT.
        let mut command = self.command("env");
        command.args(["--default-signal", VOXCAST]).stderr(std::fs::File::create(self.path("viewer.log")).unwrap());
        let mut process = Process(command.arg(file).env("WINIT_X11_SCALE_FACTOR", scale.to_string()).spawn().unwrap());
        let found = wait_for("the window", || {
            assert_eq!(process.0.try_wait().unwrap(), None, "the viewer has ended: {}", self.viewer_log());
            self.try_shell("xdotool search --onlyvisible --name ' - voxcast$'")
        });
        let viewer = Viewer { desktop: self, process, window: String::from_utf8(found).unwrap().trim().to_owned() };
        viewer.xdotool("windowmove WINDOW 0 0 windowfocus --sync WINDOW mousemove 819 619");
        viewer
    }
}

pub struct Viewer<'a> {
    desktop: &'a Desktop,
    process: Process,
    window: String,
}

impl Viewer<'_> {
    /// `WINDOW` stands for the viewer's. It lies in the screen's corner, so places in the two are the same.
    pub fn xdotool(&self, line: &str) -> String {
        let output = self.desktop.try_shell(&format!("xdotool {}", line.replace("WINDOW", &self.window)));
        String::from_utf8(output.unwrap_or_else(|| panic!("xdotool {line} failed"))).unwrap()
    }

    pub fn keys(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    #[track_caller]
    pub fn wait_for_title(&self, title: &str) {
        wait_for(title, || (self.xdotool("getwindowname WINDOW").trim() == title).then_some(()));
    }

    /// What the screenshot key writes. Input is taken in order, so it shows all that was done before.
    pub fn screenshot(&self) -> Image {
        self.keys("F12");
        Image::take(&wait_for("a screenshot", || self.desktop.find("-screenshot.png")))
    }

    /// Waits until what the X server shows of the window passes a check.
    #[track_caller]
    pub fn wait_for_window(&self, what: &str, check: impl Fn(&Image) -> bool) {
        // Given a window that has gone, `import` would wait for a click.
        let capture = || {
            let size = self.xdotool("getwindowgeometry --shell WINDOW").replace('\n', "; ");
            self.desktop
                .try_shell(&format!("{size} import -silent -window root -crop ${{WIDTH}}x${{HEIGHT}}+0+0 png24:-"))
        };
        wait_for(what, || capture().map(|png| Image::decode(&png)).filter(&check));
    }

    /// Presses the key that copies the command, and waits for one that contains `word`.
    pub fn copied_command(&self, word: &str) -> String {
        self.keys("ctrl+c");
        let paste = || String::from_utf8(self.desktop.try_shell("xclip -o -selection clipboard")?).ok();
        wait_for("the command", || paste().filter(|text| text.contains(word)))
    }

    /// Waits until the main thread has not once woken for a second.
    pub fn wait_until_idle(&self) {
        let wakings = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
            status.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
        };
        let mut last = (wakings(), Instant::now());
        wait_for("the viewer to idle", || {
            if wakings() != last.0 {
                last = (wakings(), Instant::now());
            }
            (last.1.elapsed() > Duration::from_secs(1)).then_some(())
        });
    }

    pub fn send_signal(&self, signal: i32) {
        self.process.send_signal(signal);
    }

    pub fn wait_for_exit(mut self) -> ExitStatus {
        wait_for("the viewer to quit", || self.process.0.try_wait().unwrap())
    }
}
