plugins { id("xyz.block.trailblaze.android-gradle") }
