<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-curator-book">
    <comment>Curator book</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="curator"/>
    <glob pattern="*.curator"/>
  </mime-type>
</mime-info>
