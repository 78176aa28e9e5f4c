<w:settings xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:autoHyphenation/>
  {# Only the program that lays out the pages knows the contents' numbers. #}
  {% if pages.has_contents %}<w:updateFields w:val="true"/>{% endif %}
  <w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>
  <w:compat>
    <w:doNotExpandShiftReturn/>
    <w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>
  </w:compat>
  <w:doNotAutoCompressPictures/>
</w:settings>
