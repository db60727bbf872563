<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{{ page }}">
  <id>{{ page }}</id>
  <title>{{ title }}: announcements</title>
  <updated>{{ updated.timestamp() }}</updated>
  <author><name>The organizers of {{ title }}</name></author>
  <link rel="self" type="application/atom+xml" href="{{ page }}.atom"/>
  <link rel="alternate" type="text/html" href="{{ page }}"/>
  {%- for announcement in announcements %}
  <entry>
    <id>{{ page }}#announcement-{{ announcement.id }}</id>
    <title>{{ announcement.title }}</title>
    <published>{{ announcement.posted_at.timestamp() }}</published>
    <updated>{{ announcement.changed_at().timestamp() }}</updated>
    <link rel="alternate" type="text/html" href="{{ page }}#announcement-{{ announcement.id }}"/>
    <content type="html">{{ announcement.html }}</content>
  </entry>
  {%- endfor %}
</feed>
