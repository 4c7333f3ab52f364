<?xml version='1.0' encoding='UTF-8'?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
  <Description>
    <MeasurementUnit>pixel</MeasurementUnit>
    <sourceImageInformation>
      <fileName>page.png</fileName>
    </sourceImageInformation>
  </Description>
  <Layout>
    <Page ID="page1" PHYSICAL_IMG_NR="1" WIDTH="1117" HEIGHT="812">
      <PrintSpace HPOS="0" VPOS="0" WIDTH="1117" HEIGHT="812">
        <TextBlock ID="block1" HPOS="122" VPOS="111" WIDTH="874" HEIGHT="603">
          <TextLine ID="line1" BASELINE="123 168 932 157" HPOS="122" VPOS="111" WIDTH="810" HEIGHT="79">
            <Shape>
              <Polygon POINTS="122 122 931 111 932 179 123 190"/>
            </Shape>
            <String CONTENT="We left the harbour soon after six," HPOS="122" VPOS="111" WIDTH="810" HEIGHT="79"/>
          </TextLine>
          <TextLine ID="line2" BASELINE="123 252 862 242" HPOS="122" VPOS="197" WIDTH="740" HEIGHT="94">
            <Shape>
              <Polygon POINTS="122 207 861 197 862 281 123 291"/>
            </Shape>
            <String CONTENT="with a light wind from the west." HPOS="122" VPOS="197" WIDTH="740" HEIGHT="94"/>
          </TextLine>
          <TextLine ID="line3" BASELINE="124 336 950 325" HPOS="123" VPOS="279" WIDTH="827" HEIGHT="99">
            <Shape>
              <Polygon POINTS="123 290 949 279 950 367 125 378"/>
            </Shape>
            <String CONTENT="By noon the coast was out of sight," HPOS="123" VPOS="279" WIDTH="827" HEIGHT="99"/>
          </TextLine>
          <TextLine ID="line4" BASELINE="123 420 921 409" HPOS="123" VPOS="364" WIDTH="799" HEIGHT="95">
            <Shape>
              <Polygon POINTS="123 375 920 364 922 448 124 459"/>
            </Shape>
            <String CONTENT="and the captain gave us all some tea." HPOS="123" VPOS="364" WIDTH="799" HEIGHT="95"/>
          </TextLine>
          <TextLine ID="line5" BASELINE="125 504 946 493" HPOS="125" VPOS="447" WIDTH="822" HEIGHT="96">
            <Shape>
              <Polygon POINTS="125 458 946 447 947 532 126 543"/>
            </Shape>
            <String CONTENT="I have not been ill, though the boat" HPOS="125" VPOS="447" WIDTH="822" HEIGHT="96"/>
          </TextLine>
          <TextLine ID="line6" BASELINE="126 588 995 576" HPOS="126" VPOS="531" WIDTH="870" HEIGHT="98">
            <Shape>
              <Polygon POINTS="126 543 995 531 996 617 127 629"/>
            </Shape>
            <String CONTENT="is small and the nights are very cold." HPOS="126" VPOS="531" WIDTH="870" HEIGHT="98"/>
          </TextLine>
          <TextLine ID="line7" BASELINE="126 672 849 662" HPOS="125" VPOS="612" WIDTH="724" HEIGHT="102">
            <Shape>
              <Polygon POINTS="125 622 848 612 849 704 126 714"/>
            </Shape>
            <String CONTENT="Please write to me when you can." HPOS="125" VPOS="612" WIDTH="724" HEIGHT="102"/>
          </TextLine>
        </TextBlock>
      </PrintSpace>
    </Page>
  </Layout>
</alto>
