# The demo's repository and issues. The project is made up.
name: example/shoebox
description: Back up a photo library to a disk, a NAS or S3, from the command line.
labels: ["type: bug", "type: feature", "type: question", "area: storage", good first issue]

files:
  README.md: |
    # shoebox

    A command-line tool that backs up a photo library to a disk, a NAS or S3. It stores each
    picture once, and checks every copy against its hash. Runs on Linux, macOS and Windows.

    ## Install

    ```sh
    pipx install shoebox
    ```

    Or with Homebrew: `brew install shoebox`.

    ## Use

    ```sh
    shoebox init /mnt/nas/photos
    shoebox sync ~/Pictures
    shoebox verify
    ```

    Settings are in `~/.config/shoebox/config.toml`.

    ## Troubleshooting

    Add `--verbose` to see each file as it is copied. When you report a problem, include the
    output of `shoebox --version`.
  pyproject.toml: |
    [project]
    name = "shoebox"
    version = "1.8.0"
    requires-python = ">=3.10"
    dependencies = ["boto3", "click", "pillow"]
    classifiers = [
        "Environment :: Console",
        "Operating System :: MacOS",
        "Operating System :: Microsoft :: Windows",
        "Operating System :: POSIX :: Linux",
    ]

    [project.scripts]
    shoebox = "shoebox.cli:main"
  SECURITY.md: |
    Report a weakness privately, through this repository's security advisories.
  src/shoebox/cli.py: |
    import click


    @click.group()
    @click.version_option()
    @click.option("--verbose", is_flag=True)
    def main(verbose): ...

past_issues:
  - title: Sync hangs at 99%
    body: The progress bar reaches 99% and stays there until I kill the process.
    labels: ["type: bug"]
    reply: Which version are you on? Could you also share your config file?
  - title: verify reports every RAW file as changed
    body: All my CR3 files fail the check, though nothing has touched them.
    labels: ["type: bug"]
    reply: What filesystem is the backup on?
  - title: Support Backblaze B2
    body: It is a lot cheaper than S3 for a library of my size.
    labels: ["type: feature", "area: storage"]
  - title: Permission denied when writing to an SMB share
    body: Copying by hand works, but sync fails on the first folder.
    labels: ["type: bug", "area: storage"]
    reply: Can you post your config file, and the logs from a run with `--verbose`?
  - title: Dates are off by one day
    body: Pictures taken late in the evening end up in the folder of the next day.
    labels: ["type: bug"]
    reply: Thanks. Which OS is this, and what is its time zone set to?
  - title: Option to skip videos
    body: I would like to back up the videos somewhere else.
    labels: ["type: feature"]
  - title: Upload to S3 fails for large files
    body: Anything over 5 GB ends in an error.
    labels: ["type: bug", "area: storage"]
    reply: Please paste your config file, with the keys taken out.
  - title: Crash on start after upgrade
    body: It exits at once and prints a traceback.
    labels: ["type: bug"]
    reply: How did you install it, and which version did you upgrade from?
  - title: sync crashes on a photo with no capture date
    body: >-
      `shoebox sync` stops at a scanned photo whose EXIF date is all zeros, and the rest of the
      library is not backed up. It prints `ValueError: time data '0000:00:00 00:00:00' does not
      match format '%Y:%m:%d %H:%M:%S'`.
    labels: ["type: bug"]

new_issue:
  title: Backup not finishing
  body: |
    Hi, and thanks for shoebox, I have used it every week for about two years.

    Last weekend I finally imported the pictures from my father's old camera, around 6,000 of
    them, and since then `shoebox sync` crashes as soon as it reaches a photo that has no capture
    date. Everything after that photo is left out of the backup, so three weeks of new pictures
    were never copied. At first I blamed the NAS and restarted it, but the same thing happens
    with a USB disk.

    To see it:

    1. Put a JPEG whose EXIF date is all zeros in the library.
    2. Run `shoebox sync ~/Pictures`.

    ```
    Scanning /home/me/Pictures ... 48,112 files
    Copying 6,204 new files
    Traceback (most recent call last):
      File "/home/me/.local/bin/shoebox", line 8, in <module>
        sys.exit(main())
      File "shoebox/sync.py", line 141, in copy_all
        target = layout.folder_for(photo)
      File "shoebox/layout.py", line 37, in folder_for
        taken = datetime.strptime(photo.exif_date, "%Y:%m:%d %H:%M:%S")
    ValueError: time data '0000:00:00 00:00:00' does not match format '%Y:%m:%d %H:%M:%S'
    ```

    I expected such photos to be backed up like the others, perhaps in a folder of their own.
    For now I have moved them out of the library, which is not much of a backup.

    I am on shoebox 1.8.0 with Python 3.12 on Ubuntu 24.04. Happy to send a sample file.
