<?xml version='1.0' encoding='UTF-8'?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v4# http://www.loc.gov/standards/alto/v4/alto-4-3.xsd">
  <Description>
    <MeasurementUnit>pixel</MeasurementUnit>
    <sourceImageInformation>
      <fileName>alto.png</fileName>
      <fileIdentifier fileIdentifierLocation="relative path">alto.png</fileIdentifier>
    </sourceImageInformation>
    <Processing ID="recognition">
      <processingDateTime>2026-12-29T07:02:36+00:00</processingDateTime>
      <processingSoftware>
        <softwareName>hwr</softwareName>
        <softwareVersion>0.2.0</softwareVersion>
      </processingSoftware>
    </Processing>
    <Processing ID="hwr_authors">
      <processingStepDescription>page hwr {status:in progress;}</processingStepDescription>
    </Processing>
  </Description>
  <Layout>
    <Page ID="page" PHYSICAL_IMG_NR="1" WIDTH="932" HEIGHT="408">
      <PrintSpace HPOS="0" VPOS="0" WIDTH="932" HEIGHT="408">
        <TextBlock ID="r1" HPOS="0" VPOS="0" WIDTH="399" HEIGHT="299">
          <Shape>
            <Polygon POINTS="0 0 399 0 399 299 0 299"/>
          </Shape>
          <TextLine ID="l1" BASELINE="109 139 826 139" HPOS="109" VPOS="105" WIDTH="717" HEIGHT="46">
            <Shape>
              <Polygon POINTS="109 105 826 105 826 151 109 151"/>
            </Shape>
            <String ID="l1_text" CONTENT="and my brother sold the horses on Monday." HPOS="109" VPOS="105" WIDTH="717" HEIGHT="46"/>
          </TextLine>
          <TextLine ID="l2" BASELINE="113 211 679 211" HPOS="113" VPOS="176" WIDTH="566" HEIGHT="47">
            <Shape>
              <Polygon POINTS="113 176 679 176 679 223 113 223"/>
            </Shape>
            <String ID="l2_text" CONTENT="We kept the blue book for a friend" HPOS="113" VPOS="176" WIDTH="566" HEIGHT="47"/>
          </TextLine>
          <TextLine ID="l3" BASELINE="112 283 761 283" HPOS="112" VPOS="249" WIDTH="649" HEIGHT="45">
            <Shape>
              <Polygon POINTS="112 249 761 249 761 294 112 294"/>
            </Shape>
            <String ID="l3_text" CONTENT="who carried it to the church last night." HPOS="112" VPOS="249" WIDTH="649" HEIGHT="45"/>
          </TextLine>
        </TextBlock>
      </PrintSpace>
    </Page>
  </Layout>
</alto>
