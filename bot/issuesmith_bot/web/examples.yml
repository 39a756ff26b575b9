# The playground's examples: for each form, its field values by the example's name. All are made up.
comment:
  Bug report:
    title: Sync problem after update
    body: |
      Hi, and thanks for all your work on this. We have been using it for about two years to back up our design files and it has been great so far.

      ### What happened?

      Since I upgraded to 3.2.0, `tidesync push` crashes when a folder name contains Polish letters. It uploads the files before that folder and then stops, so the remote copy is left half finished. I first thought it was our VPN, but it also happens at home. Going back to 3.1.4 makes it work again.

      ### Steps to reproduce

      1. Create a folder named `Łódź` with any file in it
      2. Run `tidesync push --all`
      3. Wait until it reaches that folder

      ### Expected behavior

      The folder is uploaded like any other.

      ### Logs

      ```
      INFO  scanning 1,204 files
      INFO  uploaded brand/logo.svg
      INFO  uploaded brand/palette.json
      Traceback (most recent call last):
        File "tidesync/cli.py", line 88, in push
          manifest.write(entries)
        File "tidesync/manifest.py", line 41, in write
          out.write(entry.path)
      UnicodeEncodeError: 'charmap' codec can't encode character '\u0141' in position 0
      ```

      ### Environment

      - tidesync: 3.2.0
      - Python: 3.12.4
      - OS: Windows 11

      ### Checklist

      - [x] I have searched the existing issues
  Feature request:
    title: Idea for large uploads
    body: |
      **Is your feature request related to a problem? Please describe.**
      Our studio shares one 50 Mbit line. When somebody pushes a few gigabytes of footage, tidesync takes all of the upload bandwidth and video calls become unusable for everybody else. At the moment we ask people to push only in the evening, which they forget.

      **Describe the solution you'd like**
      Please add an option to limit the upload speed, for example `--max-rate 2M`. It should also be possible to set it in the config file, so that we can roll it out to every machine.

      **Describe alternatives you've considered**
      We tried traffic shaping on the router, but it cannot tell tidesync from other HTTPS traffic.
  Short issue:
    title: Typo in the install guide
    body: The second command in the install guide says `tidesnyc` instead of `tidesync`.
template:
  Bug report:
    name: Bug report
    about: Report something that does not work
    labels: bug
    assignees_empty: "on"
    headlines: |
      What happened
      Steps to reproduce
      Expected behavior
      Version
    headline_style: "###"
  Feature form:
    name: Feature request
    title: "[Feature] "
    labels: enhancement
    headline_style: form
  From a summary:
    summary: A template for reporting a mistake in the documentation. It asks which page is wrong and what it should say.
repository:
  Python command:
    name: acme/tidesync
    readme: |
      # tidesync

      A command-line tool that keeps a folder in step with object storage. It runs on Linux, macOS and Windows.

      ## Install

          pip install tidesync

      Check it with `tidesync --version`.
    paths: |
      pyproject.toml
      tidesync/__main__.py
      tidesync/cli.py
      docs/index.md
    labels: bug, enhancement, documentation
  Web app in Markdown:
    name: acme/plotboard
    readme: |
      # plotboard

      A self-hosted web app for sharing dashboards in the browser.

          docker run -p 3000:3000 acme/plotboard
    paths: |
      package.json
      Dockerfile
      index.html
      src/App.tsx
    labels: bug, feature
    arguments: bug --format markdown
