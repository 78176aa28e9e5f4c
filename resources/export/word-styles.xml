{# Lengths are in twentieths of a point, and type sizes in half points. Built-in styles keep Word's own names. #}
{% macro style(name, based_on="Normal", next="", size=0, italic=false, own=false) %}
<w:style w:type="paragraph" w:styleId="{{ name.title().replace(' ', '') }}"{% if own %} w:customStyle="1"{% endif %}>
  <w:name w:val="{{ name }}"/>
  <w:basedOn w:val="{{ based_on }}"/>
  {% if next %}<w:next w:val="{{ next }}"/>{% endif %}
  <w:qFormat/>
  <w:pPr>{{ caller() }}</w:pPr>
  <w:rPr>
    {% if italic %}<w:i/>{% endif %}
    {% if size %}<w:sz w:val="{{ size }}"/><w:szCs w:val="{{ size + 4 }}"/>{% endif %}
  </w:rPr>
</w:style>
{% endmacro %}
{% macro centred(before, after, as_one=false) %}
<w:suppressAutoHyphens/><w:spacing w:before="{{ before }}" w:after="{{ after }}"/>{% if as_one %}<w:contextualSpacing/>{% endif %}
<w:jc w:val="center"/>
{% endmacro %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
  <w:rPrDefault><w:rPr>
    <w:rFonts w:ascii="Palatino Linotype" w:hAnsi="Palatino Linotype" w:cs="Times New Roman"/>
    <w:sz w:val="22"/><w:szCs w:val="28"/>
    {% if pages.language %}<w:lang w:{{ script }}="{{ pages.language }}"/>{% endif %}
  </w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:spacing w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal">
  <w:name w:val="Normal"/><w:qFormat/>
  <w:pPr><w:widowControl/>{% if pages.direction == "rtl" %}<w:bidi/>{% endif %}</w:pPr>
</w:style>
{% call style("Body Text") %}<w:ind w:firstLine="320"/><w:jc w:val="both"/>{% endcall %}
{% call style("First Paragraph", "BodyText", "BodyText", own=true) %}<w:ind w:firstLine="0"/>{% endcall %}
{% call style("Verse", own=true) %}<w:spacing w:before="140" w:after="140"/><w:ind w:left="560" w:right="560"/>{% endcall %}
{% call style("Scene Break", next="FirstParagraph", own=true) %}<w:keepNext/>{{ centred(200, 200) }}{% endcall %}
{% for level in (1, 2, 3) %}
{% set is_major = level <= chapter_level %}
{% call style("heading %d" % level, next="FirstParagraph", size=(36 + 8 * (chapter_level - level)) if is_major else 26) %}
<w:keepNext/><w:keepLines/>{% if is_major %}<w:pageBreakBefore/>{% endif %}
{{ centred(1400, 480) if is_major else centred(320, 160) }}<w:outlineLvl w:val="{{ level - 1 }}"/>
{% endcall %}
{% call style("toc %d" % level) %}
<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="{{ text_width }}"/></w:tabs>
<w:spacing w:after="80"/><w:ind w:left="{{ 320 * (level - 1) }}"/>
{% endcall %}
{% endfor %}
{% call style("TOC Heading", size=36) %}<w:keepNext/><w:pageBreakBefore/>{{ centred(1400, 480) }}{% endcall %}
{% call style("Title", size=56) %}{{ centred(text_height // 5, 480) }}{% endcall %}
{% call style("Author", size=30, own=true) %}{{ centred(0, 160) }}{% endcall %}
{% call style("Illustrator", size=24, italic=true, own=true) %}{{ centred(0, 160) }}{% endcall %}
{% call style("Publisher", own=true) %}{{ centred(text_height // 7, 0) }}{% endcall %}
{% call style("Copyright Page", size=18, own=true) %}{{ centred(text_height // 2, 0, as_one=true) }}{% endcall %}
{% call style("Dedication Page", italic=true, own=true) %}{{ centred(text_height // 4, 0, as_one=true) }}{% endcall %}
{% call style("Cover", own=true) %}<w:spacing w:line="240" w:lineRule="auto"/><w:jc w:val="center"/>{% endcall %}
{% call style("Picture", "Cover", "FirstParagraph", own=true) %}<w:spacing w:before="200" w:after="160"/>{% endcall %}
{% call style("caption", next="FirstParagraph", size=19, italic=true) %}<w:keepLines/>{{ centred(0, 200) }}{% endcall %}
{% call style("footnote text", size=18) %}<w:spacing w:after="40" w:line="240" w:lineRule="auto"/>{% endcall %}
{% call style("footer", size=18) %}<w:jc w:val="center"/>{% endcall %}
{% for name, looks in [
  ("Emphasis", '<w:i/><w:iCs/>'),
  ("Strong", '<w:b/><w:bCs/>'),
  ("Intense Emphasis", '<w:b/><w:bCs/><w:i/><w:iCs/>'),
  ("footnote reference", '<w:vertAlign w:val="superscript"/>'),
] %}
<w:style w:type="character" w:styleId="{{ name.title().replace(' ', '') }}">
  <w:name w:val="{{ name }}"/><w:qFormat/><w:rPr>{{ looks | safe }}</w:rPr>
</w:style>
{% endfor %}
</w:styles>
